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
  - r-glmnet=5.0
  - r-kernlab=0.9_33
  - r-nnet=7.3_21
  - r-mass=7.3_66
  - r-pls=2.9_0
  - r-ipred=0.9_15
  - r-e1071=1.7_17
  - r-naivebayes=1.0.0
  - r-ranger=0.18.0
  - r-xgboost=3.2.0=cpu*
  - r-earth=5.3.5
  - r-c50=0.2.0
  - r-elasticnet=1.3
  - r-arm=1.14_4
  - r-mboost=2.9_11
  - r-mda=0.5_5
  - r-gam=1.22_7
  - r-recipes=1.4.0
  - r-rsample=1.3.2
  - r-rose=0.0_4
  - r-proc=1.19.1
  - r-catools
  - r-mlbench
  - r-mlmetrics
  - r-rann
  - r-nloptr
  - r-quadprog
  - r-cvauc
  - r-jsonlite
  - r-doparallel
  - r-import
  # What klaR and questionr import. The Makefile adds those two, which are built only for R 4.4.
  - r-combinat
  - r-highr
  - r-labelled
  - r-miniui
  - r-rstudioapi
  - r-shiny
