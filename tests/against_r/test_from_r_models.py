"""Single models: formulas, preprocessing, learners' options, and what is refused."""

import pytest

import pyensemble as pe
from r_compat import from_r
from tests.support.r_models import assert_predicts_as_r, fit_in_r, imported, in_r, r_frame

pytestmark = pytest.mark.filterwarnings("error")


def assert_imports(code, rows="new"):
    """Warnings are errors here, so the import has also checked itself on the training rows."""
    model = from_r(fit_in_r(code))
    assert_predicts_as_r(model, rows)
    # Without R to overrule it, a difference from the file would have refused the model.
    assert "differs" not in set(model.import_report["status"])


@pytest.mark.parametrize(
    "formula",
    [
        "log(y) ~ poly(a, 3) * f + scale(b) + factor(i) + o:c",
        "y ~ splines::ns(a, 3) + splines::bs(b, 4, degree = 2) + I(-c^2) + I(c - (a - b))",
        "I(y / b) ~ . - two - three - five - s",
        'y ~ poly(a, b, degree = 2) + cut(c, c(0, 1, 2, 99)) + ifelse(b > 2, "x", "y") - 1',
        'y ~ poly(a, 2, raw = TRUE) + ordered(i) + scale(b, scale = FALSE) + relevel(f, "m")',
        'y ~ (a + f + o)^2 + l / b + I(s == "u") + s + I(1e-3 * c) + I(2 * a)',
    ],
)
def test_formula(formula):
    # Without the training rows, all that the terms learned must come from R's record of it.
    fit_in_r(f"by_formula({formula})")
    assert_predicts_as_r(from_r(in_r("model$trainingData <- NULL; model"), newdata=in_r("d")))


def test_outcome_is_the_transformed_one_of_the_rows_that_were_used():
    model = imported("by_formula(log(y) ~ a + f, data = holed, na.action = na.omit)")
    expected = r_frame('transform(na.omit(holed[c("y", "a", "f")]), y = log(y))')
    assert model.dataset.observed().tolist() == expected["y"].tolist()
    assert model.dataset.frame()["a"].tolist() == expected["a"].tolist()


@pytest.mark.parametrize(
    ("steps", "x", "rows"),
    [
        ('c("center", "scale")', "d[mixed]", "new"),
        ('c("zv", "range")', "cbind(d[mixed], k = 1)", "cbind(new, k = 2)"),
        ('c("BoxCox", "pca")', "d[mixed]", "new"),
        ('c("nzv", "corr", "spatialSign")', "cbind(d[mixed], e = d$a)", "cbind(new, e = new$c)"),
        ('c("pca", "spatialSign")', "d[mixed]", "new"),
        ('list(center = "a", scale = c("a", "b"))', "d[mixed]", "new"),
        ('c("knnImpute", "pca")', "holed[numeric]", "new_holed"),
        ('c("YeoJohnson", "medianImpute", "range")', "holed[numeric]", "new_holed"),
    ],
)
def test_preprocessing(steps, x, rows):
    assert_imports(f'single("lm", {x}, d$y, preProcess = {steps})', rows)


def test_single_principal_component():
    control = "once(d$y, preProcOptions = list(pcaComp = 1))"
    assert_imports(f'single("lm", d[numeric], d$y, preProcess = "pca", trControl = {control})')


@pytest.mark.parametrize(
    "arguments",
    [
        '"glm", d[numeric], d$two, family = binomial("probit")',
        '"glm", d[numeric], d$y, family = Gamma("log"), weights = d$b',
        '"lm", d[numeric], d$y, tuneGrid = data.frame(intercept = FALSE)',
        '"gbm", d[numeric], d$two, distribution = "adaboost"',
        '"gbm", d[numeric], d$y, distribution = "laplace", keep.data = FALSE',
        '"glmnet", as.matrix(d[numeric]), d$three, type.multinomial = "grouped"',
        '"rf", d[numeric], d$three, cutoff = c(0.6, 0.2, 0.2), maxnodes = 6',
        '"rpart", d[numeric], d$y, tuneGrid = data.frame(cp = 0.9)',
        '"svmRadial", d[numeric], d$three, type = "nu-svc"',
        '"svmRadial", d[numeric], d$y, scaled = FALSE',
        '"svmRadial", d[numeric], d$y, scaled = c(TRUE, FALSE, TRUE, FALSE), type = "nu-svr"',
        '"nnet", d[numeric], d$three, skip = TRUE',
        '"nnet", d[numeric], d$y / 9, linout = FALSE',
        '"lm", d[numeric], d$y, trControl = once(0, predictionBounds = c(TRUE, TRUE))',
        '"nnls", d[numeric], d$y',
        '"lda", d[numeric], d$three, prior = c(0.8, 0.1, 0.1)',
    ],
)
def test_learners_options(arguments):
    assert_imports(f"single({arguments})", "new[numeric]")


@pytest.mark.parametrize("outcome", ["y", "two"])
@pytest.mark.parametrize(
    ("method", "more"),
    [("rf", '"l"'), ("gbm", "NULL"), *((m, '"l", "s"') for m in ("rpart", "glm", "nnet"))],
)
def test_factors_given_as_x(method, more, outcome):
    assert_imports(f'single("{method}", d[c(mixed, {more})], d${outcome})')


@pytest.mark.parametrize("method", ["rf", "gbm", "rpart", "glm"])
def test_levels_that_no_training_row_has(method):
    in_r('some <- subset(d, f != "z" & o != "mid")')
    rows = 'subset(new, f != "z" & o != "mid")' if method == "glm" else "new"
    assert_imports(f'single("{method}", some[mixed], some$two)', rows)


@pytest.mark.parametrize(
    "arguments",
    [
        '"gbm", holed[mixed], d$three, weights = d$c',
        '"rpart", holed[mixed], d$y, weights = d$c',
        '"rpart", holed[mixed], d$y, control = rpart::rpart.control(maxsurrogate = 0)',
        '"rpart", holed[mixed], d$two, parms = list(loss = matrix(c(0, 1, 4, 0), 2))',
    ],
)
def test_trees_place_missing_values(arguments):
    assert_imports(f"single({arguments})", "new_holed")


@pytest.mark.parametrize(
    "code",
    [
        'by_formula(`the class` ~ ., "glm", oddly_named(d), preProcess = "scale")',
        'single("rpart", oddly_named(d)[1:6], d$two)',
    ],
)
def test_odd_names(code):
    assert_imports(code, "oddly_named(new)")


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ('by_formula(y ~ a + b, "ppr")', "'ppr'"),
        ("by_formula(y ~ a + offset(b))", "offset"),
        ("by_formula(y ~ I(a - mean(a)))", r"mean\(a\)"),
        ("by_formula(y ~ cut(a, 3))", r"cut\(a, 3\)"),
        ("by_formula(y ~ utils::head(a, 999))", "utils::head"),
        ("by_formula(y ~ besselJ(b, 1))", "besselJ"),
        ('by_formula(y ~ f, contrasts = list(f = "contr.sum"))', "contr.sum"),
        ('by_formula(y ~ a + b, preProcess = "expoTrans")', "expoTrans"),
        ('single("lm", d[mixed], d$y, tuneGrid = data.frame(intercept = FALSE))', "10 columns"),
        ('single("glm", d[numeric], d$y, offset = d$b)', "offset"),
        ('single("glm", d[numeric], d$y, family = quasi())', "quasi"),
        ('single("glmnet", d[numeric], d$i, family = poisson())', "family object"),
        ('single("glmnet", d[mixed], d$y)', "factors 'f', 'o'"),
        ('single("rf", d[numeric], d$y, corr.bias = TRUE)', "corr.bias"),
        ('single("rf", d[numeric], d$y, keep.forest = FALSE)', "keep.forest"),
        ('single("rf", d[c("a", "s")], d$y)', "text column 's'"),
        ('single("knn", d[numeric], d$y, use.all = FALSE)', "use.all"),
        ('single("rpart", d[numeric], d$y, control = list(usesurrogate = 1))', "usesurrogate"),
        ('single("svmRadial", d[numeric], d$two, type = "spoc-svc", trControl = once(0))', "spoc"),
        ('single("pcaNNet", d[numeric], d$y, preProcess = "pca", trace = FALSE)', "no inputs"),
        ("loess(y ~ a, d)", "class 'loess'"),
    ],
)
def test_refused_by_name(code, named):
    fitted = fit_in_r(code)
    with pytest.raises(pe.ArgumentError, match=named):
        from_r(fitted)


def test_refusal_names_the_member():
    fitted = fit_in_r('list(fine = by_formula(y ~ a, "glm"), curved = by_formula(y ~ a, "ppr"))')
    with pytest.raises(pe.ArgumentError, match=r"'curved'.*'ppr'"):
        from_r(fitted)
