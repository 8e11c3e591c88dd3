"""Which statements fit or predict, and which values come from a model or from random draws."""

from collections.abc import Iterator, Sequence

from r_compat.scripts.porting.trace import Node, RType, Statement
from r_compat.scripts.porting.vocabulary import FUNCTIONS

# These have a predict method, and yet only prepare data.
_PREPARING = (
    "preProcess",
    "dummyVars",
    "recipe",
    "prcomp",
    "princomp",
    "BoxCoxTrans",
    "poly",
    "basis",
)
# Functions without a translation whose results do not show that they are models.
_OTHER_MODELS = (
    *("knn1", "knn.cv", "knn.reg", "kknn", "svm", "tune", "tuneRF", "rfcv"),
    *("cv.glm", "xgb.cv", "loess", "nls", "gam", "polr", "tree", "ctree"),
    *("cforest", "cubist", "lars", "enet", "mars", "fda", "mda", "rda", "neuralnet", "regsubsets"),
    *("extractPrediction", "extractProb", "lm.fit", "glm.fit", "lsfit", "gbm.fit"),
    *("learning_curve_dat", "gafs", "safs", "errorest", "Boruta", "tmle", "ltmle"),
)


def is_model(seen: RType) -> bool:
    return seen.predicts and not seen.is_a(*_PREPARING, "ggplot")


class Provenance:
    """Follows the statements in order."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self._bodies: dict[str, Node] = {}
        self._preparers: set[str] = set()
        self.models: set[int] = set()
        self.from_models: set[int] = set()
        self.from_draws: set[int] = set()
        drawn: set[str] = set()
        derived: set[str] = set()
        for statement in statements:
            if function := defined_function(statement.node):
                self._bodies[statement.node.arguments[0].name] = function
                continue
            nodes = list(self.reached(statement.node))
            if any(map(self.is_modelling, nodes)):
                self.models.add(statement.number)
            is_derived = statement.number in self.models or bool(
                self.read(statement.node) & derived
            )
            if is_derived or any(map(is_model, statement.made.values())):
                self.from_models.add(statement.number)
                derived |= set(statement.made)
            else:
                derived -= set(statement.made)
            if statement.drew or self.read(statement.node) & drawn:
                self.from_draws.add(statement.number)
                drawn |= set(statement.made)
            else:
                drawn -= set(statement.made)
            self._preparers |= {
                name for name, seen in statement.made.items() if seen.is_a(*_PREPARING)
            }

    def reached(self, node: Node, seen: tuple[str, ...] = ()) -> Iterator[Node]:
        """The nodes of the code, and of the script's functions that it names."""
        for inner in node.walk():
            yield inner
            if inner.name in self._bodies and inner.name not in seen:
                yield from self.reached(self._bodies[inner.name], (*seen, inner.name))

    def read(self, node: Node) -> set[str]:
        if node.calls("<-", "=") and node.arguments[0].kind == "name":
            node = node.arguments[1]
        return {inner.name for inner in self.reached(node) if inner.kind == "name"}

    def is_modelling(self, node: Node) -> bool:
        if node.kind != "call":
            return False
        if node.name.startswith("predict.") or node.name == "predict":
            model = node.arguments[0]
            return not (
                model.name in (*self._preparers, *_PREPARING) or model.type.is_a(*_PREPARING)
            )
        if node.name in FUNCTIONS:
            return FUNCTIONS[node.name].models
        if node.name in _OTHER_MODELS or node.name.startswith(("tune.", "SL.")):
            return True
        return is_model(node.type) and node.name not in self._bodies


def defined_function(node: Node) -> Node | None:
    is_definition = node.calls("<-", "=") and node.arguments[0].kind == "name"
    return node.arguments[1] if is_definition and node.arguments[1].calls("function") else None
