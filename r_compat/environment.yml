# The referee: R, caret and their learners, with a Python that can embed them.
# rpy2 must come from the same environment as R, or the two disagree about libstdc++.
name: pyensemble-r
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - rpy2=3.6
  - r-base=4.5.3
  - r-caret=7.0_1
  - r-caretensemble=4.0.1
  - r-superlearner=2.0_40
  - r-randomforest=4.7_1.2
  - r-gbm=2.2.3
  - r-rpart=4.1.27
  - r-glmnet
  - r-kernlab
  - r-nnet
  - r-mass
  - r-pls
  - r-ipred
  - r-e1071
  - r-naivebayes
  - r-ranger
  - r-xgboost=3.2.0=cpu*
  - r-earth
  - r-proc
  - r-catools
  - r-mlbench
  - r-mlmetrics
  - r-rann
  - r-nloptr
  - r-quadprog
  - r-cvauc
  - r-jsonlite
  - r-doparallel
