import pyensemble as pe

pe.set_config(as_r=True)
d = pe.read_csv("churn.csv", strings_as_factors=True)
x = d[["months", "charge"]]
y = (d["churn"] == "yes").astype(float)

params = {"seed": 1}
pe.set_seed(params["seed"])
logit = pe.fit("churn ~ .", d, method="glm", family="binomial")
p_logit = logit.predict(d, type="response")
tree = pe.fit("churn ~ .", d, method="rpart")
forest = pe.fit("churn ~ .", d, method="randomForest", ntree=10)
boosted = pe.fit("charge ~ months + plan", d, method="gbm", distribution="gaussian", n_trees=5)
discriminant = pe.fit("churn ~ .", d, method="lda")
labels = discriminant.predict(d)
net = pe.fit("churn ~ months", d, method="nnet", size=1, maxit=5)
bayes = pe.fit("churn ~ .", d, method="naiveBayes")
cv = pe.cv_glmnet(x, y, nfolds=3)
p_cv = cv.predict(x, s="lambda.min")

sl = pe.sl.super_learner(
    y, x, family="binomial", sl_library=["SL.mean", "SL.glm"], cv_control={"V": 3}
)
p_sl = sl.predict(x).pred
nested = pe.sl.cv_super_learner(
    y, x, v=2, sl_library=["SL.mean", "SL.lm"], inner_cv_control={"V": 2}
)

steps = pe.recipe("churn ~ .", d).step_dummy(pe.all_nominal_predictors()).step_normalize("months")
baked = steps.prep().bake(d)
cooked = pe.train(steps, data=d, method="lda", tr_control=pe.train_control("cv", 2))
scaled = pe.pre_process(x).predict(x)
kept = pe.rfe(
    baked.drop(columns="churn").iloc[:, :4],
    d["churn"],
    sizes=2,
    rfe_control=pe.rfe_control("ldaFuncs", method="cv", number=2),
)
filtered = pe.sbf(x, d["churn"], sbf_control=pe.sbf_control("ldaSBF", method="cv", number=2))
next_draw = pe.runif(1)
