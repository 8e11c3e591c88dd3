import numpy as np

import pyensemble as pe

pe.set_config(as_r=True)
customers = pe.read_csv("churn.csv", strings_as_factors=True)
customers["churn"] = pe.factor(customers["churn"], levels=["yes", "no"])

pe.set_seed(107)
in_train = pe.create_data_partition(customers["churn"], p=0.75, list=False)
training = customers.iloc[in_train]
testing = customers.iloc[np.setdiff1d(np.arange(len(customers)), in_train)]
folds = pe.create_folds(training["churn"], 3, return_train=True)


def tuned(method):
    control = pe.train_control("cv", index=folds, class_probs=True, save_predictions="final")
    return pe.train("churn ~ .", data=training, method=method, tr_control=control, tune_length=2)


for method in ["lda", "knn"]:
    print(tuned(method).predict(testing, type="prob"))

control = pe.train_control("cv", number=3, class_probs=True, save_predictions="final")
models = pe.caret_list(
    "churn ~ .", data=training, tr_control=control, metric="Accuracy", method_list=["lda", "glm"]
)
stack = pe.caret_stack(models, method="glm", tr_control=control, metric="Accuracy")
risk = stack.predict(testing)["no"]
share = (risk > 0.5).mean()

pe.set_seed(1)
pe.runif(2)  # R draws these folds late.
late = pe.train_control("cv", index=pe.create_folds(training["months"], 2))
line = pe.train("charge ~ months", data=training, method="lm", tr_control=late)
guess = pe.factor(risk.gt(0.5).map({True: "no", False: "yes"}), ["yes", "no"])
print(pe.confusion_matrix(guess, testing["churn"], positive="no"))
