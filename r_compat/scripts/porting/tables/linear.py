"""What statsmodels does for lm and glm: diagnostics, and the fits that pyensemble lacks.

Those are the fits with an offset or without predictors, as in TMLE's targeting step.
"""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.conversions import flattened
from r_compat.scripts.porting.tables.selecting import with_columns
from r_compat.scripts.porting.trace import STATSMODELS, Node
from r_compat.scripts.porting.values import Kind, Value, dictionary, joined, literal

LINEAR = Topic("Linear models, through statsmodels")
_FAMILIES = {"gaussian": "Gaussian", "binomial": "Binomial", "poisson": "Poisson"}
_DIAGNOSTICS: dict[str, tuple[str, Kind]] = {
    "AIC": ("{}.aic", "scalar"),
    "logLik": ("{}.llf", "scalar"),
    "nobs": ("{}.nobs", "scalar"),
    "vcov": ("{}.cov_params()", "frame"),
    "hatvalues": ("{}.get_influence().hat_matrix_diag", "array"),
    "cooks.distance": ("np.asarray({}.get_influence().cooks_distance[0])", "array"),
    "rstandard": ("{}.get_influence().resid_studentized_internal", "array"),
    "rstudent": ("{}.get_influence().resid_studentized_external", "array"),
}


def linear_call(call: Call, model: Node) -> Call:
    """The call of lm or glm that made the model, which R keeps inside it and runs again."""
    if model.kind == "name":
        sources = [value for to, value in call.scope.assignments if to.name == model.name]
        sources = [value for value in sources if value is not call.node]
        model = sources[0] if len(sources) == 1 else model
    if not model.calls("lm", "glm"):
        raise call.refuse("this model")
    return Call(call.scope, model, call.scope.table[model.name])


def formula_parameter(call: Call) -> str:
    """Which parameter of lm or glm has the formula."""
    return "formula" if "formula" in call else "x"


class _Terms:
    """A call's formula and offset, for the table that it is fitted to or for another."""

    def __init__(self, call: Call) -> None:
        self.call, self.scope = call, call.scope
        self.given = call.nodes | {node.label: node for node in call.dots}
        if "y" in self.given:
            self.given["data"] = self.given.pop("y")
        formula = call.scope.source_of(self.given.pop(formula_parameter(call)))
        if not formula.calls("~") or self.given.keys() - {"data", "family", "weights", "offset"}:
            raise call.refuse("an offset or no predictors, and these arguments")
        self.outcome, right = formula.arguments
        self.offsets = [self.given["offset"]] if "offset" in self.given else []
        self.columns: list[Node] = []
        self.has_intercept = True
        self._gather(right)

    def _gather(self, term: Node) -> None:
        if term.calls("+"):
            for part in term.arguments:
                self._gather(part)
        elif term.calls("-") and term.arguments[-1].text == "1":
            self.has_intercept = False
            for part in term.arguments[:-1]:
                self._gather(part)
        elif term.calls("offset"):
            self.offsets.append(term.arguments[0])
        elif term.text in ("0", "1"):
            self.has_intercept &= term.text == "1"
        elif term.calls("-", "*", ":", "^", "/") or term.name == ".":
            raise self.call.refuse("an offset, and such terms")
        else:
            self.columns.append(term)

    def value(self, node: Node, table: Value | None) -> Value:
        with self.scope.inner(with_columns(table) if table else {}):
            return flattened(self.scope.value(node))

    def design(self, table: Value | None) -> str:
        values = {node.text: self.value(node, table) for node in self.columns}
        if any(value.type.is_text for value in values.values()):
            raise self.call.refuse("an offset, and a factor")
        columns = {"(Intercept)": literal(1.0)} if self.has_intercept else {}
        columns |= {name: value.unlabelled for name, value in values.items()}
        rows = f"{table}.index" if table else f"range(len({self.value(self.outcome, None)}))"
        return f"pd.DataFrame({dictionary(columns)}, {rows}, dtype=float)"

    def offset(self, table: Value | None) -> list[str]:
        parts = [f"{self.value(node, table).unlabelled}" for node in self.offsets]
        return [f"offset={' + '.join(parts)}"] if parts else []

    def family(self) -> list[str]:
        node = self.given.get("family", Node("name", "gaussian"))
        name = _FAMILIES.get(node.name.removeprefix("quasi"))
        if not name or any(link.name != "logit" for link in node.arguments):
            raise self.call.refuse("an offset or no predictors, and this family")
        return [] if name == "Gaussian" else [f"sm.families.{name}()"]


def fitted_by_statsmodels(call: Call) -> Value:
    terms = _Terms(call)
    given = terms.given
    table = call.scope.stored(call.scope.value(given["data"]), "table") if "data" in given else None
    y = terms.value(terms.outcome, table)
    y = y.but(f"{y}.cat.codes > 0") if y.type.mode == "factor" else y
    arguments = [f"np.asarray({y}, float)", terms.design(table), *terms.family()]
    arguments += terms.offset(table)
    if "weights" in given:
        arguments.append(f"var_weights={terms.value(given['weights'], table).unlabelled}")
    is_quasi = "family" in given and given["family"].name.startswith("quasi")
    scale = "scale='X2'" if is_quasi else ""
    return Value(f"sm.GLM({joined(arguments)}).fit({scale})", "object")


def predicted_by_statsmodels(call: Call, model: Value, new: Value | None) -> Value:
    is_link = model.type.is_a("glm") and call.option("type", "link") == "link"
    scale = ["which='linear'"] if is_link else []
    if new is None:
        return Value(f"{model}.predict({joined(scale)})", "array")
    terms, new = _Terms(linear_call(call, call.nodes["object"])), call.scope.stored(new, "table")
    arguments = [terms.design(new), *terms.offset(new), *scale]
    return new.but(f"{model}.predict({joined(arguments)})", "series")


def _is_glm_here(call: Call) -> bool:
    """An lm that statsmodels fits is a GLM there too."""
    return call.seen("object").is_a("glm") or call.seen("object").variant == STATSMODELS


def _results(call: Call) -> str:
    model = call["object"]
    if not model.type.is_a("lm") or "anova" in model.type.names:  # A stepwise search leaves that.
        raise call.refuse("this model")
    return f"{model}" if model.type.variant == STATSMODELS else f"{model}.as_statsmodels()"


@LINEAR.rule(" ".join(_DIAGNOSTICS), "object")
def _diagnostic(call: Call) -> Value:
    code, kind = _DIAGNOSTICS[call.name]
    if call.name in ("rstandard", "rstudent") and call.seen("object").is_a("glm"):
        raise call.refuse("a glm")
    # R counts a normal model's variance among its parameters.
    variance = " + 2" if call.name == "AIC" and not call.seen("object").is_a("glm") else ""
    return Value(code.format(_results(call)) + variance, kind)


@LINEAR.rule("BIC", "object")
def _schwarz(call: Call) -> Value:
    results = _results(call)
    if call.seen("object").is_a("glm"):
        return Value(f"{results}.bic_llf", "scalar")
    return Value(f"{results}.bic + np.log({results}.nobs)", "scalar")


@LINEAR.rule("deviance", "object")
def _deviance(call: Call) -> Value:
    return Value(f"{_results(call)}.{'deviance' if _is_glm_here(call) else 'ssr'}", "scalar")


@LINEAR.rule("confint confint.default", "object level")
def _intervals(call: Call) -> Value:
    if call.name == "confint" and call.seen("object").is_a("glm"):
        raise call.refuse("a glm, whose likelihood R profiles")
    alpha = f"1 - {call['level']}" if "level" in call else ""
    code = f"{_results(call)}.conf_int({alpha}).set_axis({list(call.type.names)!r}, axis=1)"
    return Value(code, "frame")


@LINEAR.rule("fitted fitted.values", "object")
def _fitted_values(call: Call) -> Value:
    model = call["object"]
    if _is_glm_here(call):
        return Value(f"{_results(call)}.fittedvalues", "series")
    if model.type.is_a("multinom"):
        chances = f"{model}.predict(type='prob')"
        return call.result(chances if call.type.dim[1] > 1 else f"{chances}.iloc[:, 1]")
    return Value(f"{model}.predict()", "series")


@LINEAR.rule("sigma", "object")
def _residual_spread(call: Call) -> Value:
    if call.seen("object").is_a("glm"):
        raise call.refuse("a glm")
    return Value(f"np.sqrt({_results(call)}.scale)", "scalar")


@LINEAR.rule("residuals resid", "object type")
def _residuals(call: Call) -> Value:
    model = call["object"]
    if model.type.is_a("train") and call.type.mode == "double":
        return Value(f"np.asarray({model}.dataset.observed()) - {model}.predict()", "series")
    name = f"resid_{call.option('type', 'deviance')}" if _is_glm_here(call) else "resid"
    if not name.isidentifier():
        raise call.refuse("this `type`")
    return Value(f"pd.Series({_results(call)}.{name})", "series")
