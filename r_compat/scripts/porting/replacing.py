"""Assignments to a part of a variable: `x$a <- `, `x[i, j] <- `, `names(x) <- `."""

from r_compat.scripts.porting.scope import Scope
from r_compat.scripts.porting.tables.conversions import as_text
from r_compat.scripts.porting.tables.indexing import Index, column_labels, subscript
from r_compat.scripts.porting.trace import Node, RType
from r_compat.scripts.porting.values import (
    Untranslatable,
    Value,
    argument_name,
    keywords,
    literal,
    tidy,
)

_LABELS = ("names", "colnames", "rownames", "row.names", "levels")


def replace_part(scope: Scope, target: Node, source: Node) -> None:
    owner = target.arguments[0]
    if owner.calls(*_LABELS) and target.calls("["):
        _replace_some_labels(scope, target, scope.value(source))
    elif target.calls(*_LABELS):
        _replace_labels(scope, target, scope.value(source))
    elif target.calls("class") and any(node.name.startswith("SL.") for node in source.walk()):
        # R's class leads predict to the model in this list. Here the model stands in its place.
        _store(scope, owner, Value(f"next(iter({scope.raw(owner)}.values()))", "object"))
    elif target.calls("$", "[[", "["):
        _replace(scope, target, scope.raw(source))
    else:
        raise Untranslatable(f"an assignment to {target.name}()")


def _store(scope: Scope, target: Node, value: Value) -> None:
    if target.kind == "call":
        _replace(scope, target, value)
    else:
        name = scope.python_name(target.name)
        scope.emit(f"{name} = {value}")
        scope.variables[target.name] = value.having(code=name)


def _replace_labels(scope: Scope, target: Node, labels: Value) -> None:
    owner = target.arguments[0]
    x, labels = scope.raw(owner), labels.listed
    if target.name == "levels":
        _store(scope, owner, x.but(f"pe.factor({x}, {x}.cat.categories, {labels})"))
    elif labels.code == "None":
        if x.is_pandas:
            _store(scope, owner, x.having(code=f"{x}.reset_index(drop=True)", rows=object()))
    elif x.type.is_a("caretList"):
        _store(scope, owner, x.but(f"pe.as_caret_list(dict(zip({labels}, {x}.values())))"))
    elif x.type.mode == "list" and x.kind != "frame":
        _store(scope, owner, x.having(code=f"dict(zip({labels}, {x.listed}))", kind="dict"))
    elif x.kind == "frame" and target.name in ("names", "colnames") and owner.kind == "name":
        scope.emit(f"{x}.columns = {labels}")
    elif x.kind == "frame" and target.name in ("names", "colnames"):
        _store(scope, owner, x.but(f"{x}.set_axis({labels}, axis=1)"))
    elif target.name == "colnames":
        _store(scope, owner, x.series.but(f"{x.series}.to_frame({labels}[0])", "frame"))
    else:
        _store(scope, owner, Value(f"{x.series}.set_axis({labels})", x.series.kind))


def _replace_some_labels(scope: Scope, target: Node, new: Value) -> None:
    labels = target.arguments[0]
    owner = labels.arguments[0]
    x, old, test = scope.raw(owner), scope.value(target), target.arguments[1]
    test = test.arguments[0] if test.calls("which") else test
    if test.calls("==") and test.arguments[0].calls(*_LABELS):
        old = scope.value(test.arguments[1])
    pairs = f"{{{old}: {new}}}" if old.kind == new.kind == "scalar" else None
    if not pairs and new.kind == "scalar":
        pairs = f"dict.fromkeys({old}, {new})"
    pairs = pairs or f"dict(zip({old.listed}, {new}))"
    if labels.name == "levels":
        renamed = f"[{pairs}.get(level, level) for level in {x}.cat.categories]"
        _store(scope, owner, x.but(f"pe.factor({x}, {x}.cat.categories, {renamed})"))
    else:
        axis = "columns" if x.kind == "frame" and "row" not in labels.name else "index"
        _store(scope, owner, x.but(f"{x}.rename({axis}={pairs})"))


def _replace(scope: Scope, target: Node, value: Value) -> None:
    owner, *nodes = target.arguments
    if target.calls("$") and owner.name.endswith(("Funcs", "SBF")):
        _replace_selection_function(scope, owner, nodes[0].name, value)
        return
    x = scope.raw(owner)
    if target.calls("$"):
        indices = [Index("name", repr(nodes[0].name), literal(nodes[0].name))]
    else:
        indices = [subscript(scope, node, x, drops_missing=True) for node in nodes]
    if owner.kind == "call" and x.kind == "series":
        _replace_in_column(scope, owner, indices[0], value.counted)
    elif owner.kind == "call" and not owner.calls("$", "[["):
        _replace_in_rows(scope, owner, indices, value.counted)
    elif x.kind == "frame":
        _replace_in_frame(scope, owner, x, indices, value.counted)
    elif x.kind == "object" and "classProbs" in x.type.names and target.calls("$"):
        setting = keywords({argument_name(nodes[0].name): value})[0]
        _store(scope, owner, x.but(f"dataclasses.replace({x}, {setting})"))
    elif x.kind == "object" and not x.type.is_a("caretList"):
        raise Untranslatable("a change to this object")
    elif x.kind == "object":
        _store(scope, owner, x.but(f"pe.as_caret_list({{**{x}, {indices[0].code}: {value}}})"))
    elif x.kind == "dict" or x.type.mode == "list":
        is_numbered = x.kind == "dict" and indices[0].by == "position"
        if is_numbered and x.type.named:
            raise Untranslatable("a named list changed by position")
        place = f"{x}[{scope.value(nodes[0]) if is_numbered else indices[0].code}]"
        scope.emit(f"del {place}" if value.code == "None" else f"{place} = {value}")
        if owner.kind == "name":
            parts = {**x.parts, nodes[0].name: value} if target.calls("$") else x.parts
            scope.variables[owner.name] = x.having(element=value, parts=parts)
    else:
        _replace_in_vector(scope, owner, x, indices[0], value.counted)


def _replace_selection_function(scope: Scope, owner: Node, name: str, value: Value) -> None:
    """rfFuncs$summary <- twoClassSummary"""
    old = scope.variables.get(owner.name, literal(owner.name))
    maker = "sbf_functions" if owner.name.endswith("SBF") else "rfe_functions"
    change = keywords({argument_name(name): value})[0]
    _store(scope, owner, Value(f"pe.{maker}({old}, {change})", "object"))


def _replace_in_vector(scope: Scope, owner: Node, x: Value, index: Index, value: Value) -> None:
    value = value.unlabelled if value.is_pandas else value
    if x.kind == "list" and index.is_single:
        # A slice also lengthens the list, as R does.
        scope.emit(f"{x}[{index.code}:{index.code} + 1] = [{value}]")
        return
    if index.by == "mask" and value.kind == "scalar":
        chosen = Value(f"np.where({index.code}, {value}, {x})", "array")
        _store(scope, owner, _masked(x, index, value) if x.is_pandas else chosen)
        return
    if x.kind in ("list", "scalar"):
        raise Untranslatable("a vector that grows by several values at once")
    if index.by == "exclusion":
        index = Index("position", f"np.delete(np.arange(len({x})), {index.value})")
    accessor = ".iloc" if x.kind == "series" and index.by == "position" else ""
    before = x.having(type=scope.variables[owner.name].type) if owner.kind == "name" else x
    if before.widened(value) is not before and value.type.fractional and x.kind == "series":
        scope.emit(f"{x} = {x}.astype(float)")
    scope.emit(f"{x}{accessor}[{index.code}] = {value}")


def _masked(x: Value, index: Index, value: Value) -> Value:
    """A new column, whose type can be wider than the old one's, as in R."""
    if x.type.is_text and type(value.constant) is int:
        value = literal(str(value.constant))
    if tidy(index.code) == tidy(f"{x}.isna()"):
        return x.but(f"{x.widened(value)}.fillna({value})")
    if value.type.mode == "character" and x.type.mode in ("double", "integer"):
        x = as_text(x)
    return x.but(f"{x.widened(value)}.mask({index.code}, {value})")


def _replace_in_column(scope: Scope, column: Node, index: Index, value: Value) -> None:
    """x$a[i] <- v"""
    x = scope.raw(column)
    if index.by == "mask" and value.kind == "scalar":
        _replace(scope, column, _masked(x, index, value))
        return
    owner, *nodes = column.arguments
    table = scope.raw(owner)
    if table.kind != "frame" or owner.kind != "name":
        raise Untranslatable("an assignment this deep")
    named = Index("name", repr(nodes[0].name), literal(nodes[0].name))
    chosen = named if column.calls("$") else subscript(scope, nodes[-1], table)
    _replace_in_frame(scope, owner, table, [index, chosen], value)


def _replace_in_rows(scope: Scope, part: Node, indices: list[Index], value: Value) -> None:
    """x[, columns][mask] <- v"""
    x = scope.raw(part)
    if x.kind != "frame" or indices[0].value.kind != "frame":
        raise Untranslatable("an assignment this deep")
    _replace(scope, part, _masked(x, indices[0], value))


def _replace_in_frame(
    scope: Scope, owner: Node, x: Value, indices: list[Index], value: Value
) -> None:
    rows, columns = indices if len(indices) == 2 else (Index("all"), indices[0])
    if columns.value.kind == "frame":
        _store(scope, owner, _masked(x, columns, value))
        return
    labels = f"{x}.columns" if columns.by == "all" else column_labels(x, columns)
    if value.code == "None":
        _store(scope, owner, x.but(f"{x}.drop(columns={labels})"))
    elif rows.by == "all":
        if value.kind == "dict":
            value = value.but(f"pd.DataFrame({value})", "frame")
        if value.kind == "frame" and columns.is_single:
            value = value.but(f"{value}.iloc[:, 0]", "series")
        if value.kind == "frame" and value.rows is not x.rows:
            value = x.but(f"{value}.set_axis({x}.index)")
        scope.emit(f"{x}[{labels}] = {value.beside(x) if value.is_pandas else value}")
    elif rows.by == "mask" and columns.is_single and value.kind == "scalar":
        column = x.but(f"{x}[{labels}]", "series", type=_column_before(scope, owner, columns))
        scope.emit(f"{column} = {_masked(column, rows, value)}")
    else:
        _replace_cells(scope, owner, x, (rows, columns), value)


def _column_before(scope: Scope, owner: Node, column: Index) -> RType:
    """As it was before the statement began; in a loop, R's record is of the last round."""
    table = scope.variables[owner.root.name].type
    name = column.value.constant
    if isinstance(name, int) and column.by == "position" and table.names:
        name = table.names[name]
    if isinstance(name, str):
        return table.column(name)
    return RType(mode="double" if table.modes else "")


def _replace_cells(
    scope: Scope, owner: Node, x: Value, indices: tuple[Index, Index], value: Value
) -> None:
    rows, columns = indices
    labels = column_labels(x, columns)
    before = scope.variables[owner.root.name].type
    grows = owner.kind == "name" and before.dim[:1] in ([0], (), [])
    grows = grows or f"len({x})" in rows.code
    if columns.is_single and not grows:
        column = x.but(f"{x}[{labels}]", "series", type=_column_before(scope, owner, columns))
        if value.type.is_text and not column.type.is_text:
            scope.emit(f"{column} = {column}.astype(object)")
        elif column.widened(value) is not column:
            scope.emit(f"{column} = {column.widened(value)}")
    if value.kind == "frame" and rows.is_single:
        value = value.but(f"{value}.iloc[0]", "series")
    value = value.unlabelled if value.is_pandas else value.listed if value.kind == "dict" else value
    if rows.by == "position" and columns.by in ("position", "all") and not grows:
        scope.emit(f"{x}.iloc[{rows.code}, {columns.code}] = {value}")
        return
    by_label = {
        "position": f"{x}.index[{rows.code}]",
        "exclusion": f"{x}.index.delete({rows.value})",
    }
    chosen = rows.code if grows and rows.is_single else by_label.get(rows.by, rows.code)
    scope.emit(f"{x}.loc[{chosen}{'' if columns.by == 'all' else f', {labels}'}] = {value}")
