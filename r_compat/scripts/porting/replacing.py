"""Assignments to a part of a variable: `x$a <- `, `x[i, j] <- `, `names(x) <- `."""

from dataclasses import replace

from r_compat.scripts.porting.scope import Scope
from r_compat.scripts.porting.tables.conversions import as_text
from r_compat.scripts.porting.tables.indexing import Index, column_labels, queried_rows, subscript
from r_compat.scripts.porting.tables.operators import repeated
from r_compat.scripts.porting.tables.selecting import with_columns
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
    elif target.calls("class") and any(node.name == "caretList" for node in source.walk()):
        _store(scope, owner, Value(f"pe.as_caret_list({scope.raw(owner)})", "object"))
    elif target.calls("diag"):
        x = scope.raw(owner)
        _store(
            scope, owner, x.but(f"{x}.mask(np.eye(len({x}), dtype=bool), {scope.value(source)})")
        )
    elif target.calls("$", "[[", "["):
        _replace(scope, target, scope.raw(source))
    else:
        raise Untranslatable(f"an assignment to {target.name}()")


def update_by_reference(scope: Scope, query: Node) -> None:
    """data.table's dt[rows, column := value]."""
    owner, rows, change, *others = query.arguments
    if others or owner.kind != "name" or not change.calls(":="):
        raise Untranslatable("such a query of a data.table")
    pairs = [(Node("character", node.label), node) for node in change.arguments if node.label]
    for target, source in pairs or [(change.arguments[0], change.arguments[1])]:
        x = scope.raw(owner)
        target = Node("character", target.name) if target.kind == "name" else target
        chosen = Index("all") if rows.kind == "empty" else queried_rows(scope, x, rows)
        with scope.inner(with_columns(x), x):
            value = scope.value(source)
        if chosen.by != "all" and value.kind != "scalar":
            raise Untranslatable("such a query of a data.table")
        _replace_in_frame(scope, owner, x, [chosen, subscript(scope, target, x)], value)


def _store(scope: Scope, target: Node, value: Value) -> None:
    if target.kind == "call":
        _replace(scope, target, value)
    else:
        name = scope.python_name(target.name)
        scope.emit(f"{name} = {value}")
        scope.variables[target.name] = value.having(code=name)


def _replace_labels(scope: Scope, target: Node, given: Value) -> None:
    owner = target.arguments[0]
    x, labels = scope.raw(owner), given.listed
    if target.name == "levels":
        _store(scope, owner, _with_levels(x, given))
    elif labels.code == "None":
        if x.is_pandas:
            _store(scope, owner, x.having(code=f"{x}.reset_index(drop=True)", rows=object()))
    elif x.type.is_a("caretList"):
        _store(scope, owner, x.but(f"pe.as_caret_list(dict(zip({labels}, {x}.values())))"))
    elif x.type.mode == "list" and x.kind != "frame":
        _store(scope, owner, x.having(code=f"dict(zip({labels}, {x.listed}))", kind="dict"))
    elif x.kind == "frame" and target.name in ("names", "colnames") and owner.kind == "name":
        scope.emit(f"{x}.columns = {labels}")
        scope.variables[owner.name] = x.having(respelled=False)
    elif x.kind == "frame" and target.name in ("names", "colnames"):
        _store(scope, owner, x.but(f"{x}.set_axis({labels}, axis=1)"))
    elif target.name == "colnames":
        _store(scope, owner, x.series.but(f"{x.series}.to_frame({labels}[0])", "frame"))
    else:
        _store(scope, owner, Value(f"{x.series}.set_axis({labels})", x.series.kind))


def _with_levels(x: Value, labels: Value) -> Value:
    if labels.kind == "dict":  # Each new level with the old ones that it stands for.
        pairs = f"{{old: new for new, olds in {labels}.items() for old in np.atleast_1d(olds)}}"
        return x.but(f"pe.factor({x}.astype(object).map({pairs}), list({labels}))")
    if x.type.mode != "factor":
        raise Untranslatable("the levels of something other than a factor")
    labels = labels if labels.type.is_text else as_text(labels)
    old, written = tidy(f"[*list({x}.cat.categories)]")[:-1], tidy(labels.code)
    if written.startswith(f"{old}, "):
        return x.but(f"{x}.cat.add_categories([{written.removeprefix(f'{old}, ')})")
    if labels.type.visits == 1 and labels.type.length > x.type.n_levels:
        return x.but(f"pd.Series(pd.Categorical.from_codes({x}.cat.codes, {labels}), {x}.index)")
    return x.but(f"pe.factor({x}, {x}.cat.categories, {labels.listed})")


def _replace_some_labels(scope: Scope, target: Node, new: Value) -> None:
    labels = target.arguments[0]
    owner = labels.arguments[0]
    x, old, test = scope.raw(owner), scope.value(target), target.arguments[1]
    if x.kind == "series" and labels.name == "names" and len(set(x.type.names)) < len(x.type.names):
        renamed = scope.new_name("labels")  # A name may stand for several values.
        scope.emit(f"{renamed} = {x}.index.to_numpy(object, copy=True)")
        scope.emit(f"{renamed}[{subscript(scope, test, x).code}] = {new}")
        _store(scope, owner, x.but(f"{x}.set_axis({renamed})"))
        return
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
    if (
        target.calls("$")
        and owner.kind == "name"
        and {"fit", "pred", "summary"} <= set(owner.type.names)
    ):
        _replace_selection_function(scope, owner, nodes[0].name, value)
        return
    if owner.calls("$") and owner.type.mode == "NULL":  # d$new[rows] <- v starts from nothing.
        table = scope.raw(owner.arguments[0])
        holds = ", dtype=object" if value.type.is_text else ""
        _replace(scope, owner, table.but(f"pd.Series(np.nan, {table}.index{holds})", "series"))
        owner = replace(
            owner, type=RType(mode=value.type.mode, has_na=True, length=table.type.dim[0])
        )
    if target.calls("$") and owner.calls("[") and len(owner.arguments) == 3:  # d[rows, ]$a <- v
        cells = replace(owner, arguments=[*owner.arguments[:2], Node("character", nodes[0].name)])
        _replace(scope, cells, value)
        return
    x = scope.raw(owner)
    if target.calls("$"):
        indices = [_named(x, nodes[0].name)]
    else:
        indices = [subscript(scope, node, x, drops_missing=True) for node in nodes]
    if (
        target.calls("[")
        and (x.kind != "frame" or indices[1:])
        and all(i.is_single for i in indices)
    ):
        value = value.single
    if (
        x.kind == "series" and indices[0].by == "all" and value.kind == "scalar"
    ):  # It keeps its levels.
        _store(
            scope,
            owner,
            x.but(
                f"pd.Series({value}, {x}.index, {x}.dtype)"
                if x.type.is_text
                else f"pd.Series({value}, {x}.index)"
            ),
        )
    elif owner.kind == "call" and x.kind == "series":
        _replace_in_column(scope, owner, indices[0], value.counted)
    elif owner.kind == "call" and not owner.calls("$", "[["):
        _replace_in_rows(scope, owner, indices, value.counted)
    elif x.kind == "frame":
        _replace_in_frame(scope, owner, x, indices, value.counted)
    elif x.kind == "object" and "classProbs" in x.type.names and indices[0].value.constant:
        setting = keywords({argument_name(nodes[0].name): value})[0]
        _store(scope, owner, x.but(f"dataclasses.replace({x}, {setting})"))
    elif x.kind == "object" and not x.type.is_a("caretList"):
        raise Untranslatable("a change to this object")
    elif x.kind == "object" and value.code == "None":
        _store(scope, owner, x.but(f"{x}[[name for name in {x} if name != {indices[0].code}]]"))
    elif x.kind == "object":
        _store(scope, owner, x.but(f"pe.as_caret_list({{**{x}, {indices[0].code}: {value}}})"))
    elif x.kind == "dict" or x.type.mode == "list":
        is_numbered = x.kind == "dict" and indices[0].by == "position"
        key = indices[0].code
        if is_numbered:
            key = f"list({x})[{key}]" if x.type.named else f"{scope.value(nodes[0])}"
        place = f"{x}[{key}]"
        if x.kind == "list" and tidy(indices[0].value.code) == tidy(f"len({x})"):
            scope.emit(f"{x}.append({value})")
        elif x.kind == "list" and _began_with_one_member(scope, owner) and value.code != "None":
            _replace_in_vector(scope, owner, x, indices[0], value.having(kind="object"))
        else:
            scope.emit(f"del {place}" if value.code == "None" else f"{place} = {value}")
        if owner.kind == "name":
            parts = {**x.parts, nodes[0].name: value} if target.calls("$") else x.parts
            scope.variables[owner.name] = x.having(element=value, parts=parts)
    else:
        _replace_in_vector(scope, owner, x, indices[0], value.counted)


def _began_with_one_member(scope: Scope, owner: Node) -> bool:
    """As `list(NA)` does, which a loop then lengthens."""
    return owner.name in scope.variables and scope.variables[owner.name].type.length == 1


def _named(x: Value, name: str) -> Index:
    key = literal(x.spelled(name))
    return Index("name", key.code, key)


def _replace_selection_function(scope: Scope, owner: Node, name: str, value: Value) -> None:
    """rfFuncs$summary <- twoClassSummary"""
    old = scope.variables.get(owner.name, literal(owner.name))
    maker = "sbf_functions" if "filter" in owner.type.names else "rfe_functions"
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
    elif value.type.mode == "character" and x.type.mode == "logical":
        x = x.but(f"{x}.astype(object)")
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
    chosen = (
        _named(table, nodes[0].name) if column.calls("$") else subscript(scope, nodes[-1], table)
    )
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
    if tidy(value.code) in ("None", "[None]"):
        _store(scope, owner, x.but(f"{x}.drop(columns={labels})", respelled=x.respelled))
    elif rows.by == "all":
        if value.kind == "dict":
            value = value.but(f"pd.DataFrame({value})", "frame")
        if value.kind == "frame" and columns.is_single and list(value.type.dim[1:]) > [1]:
            # A table within a column becomes several columns, named as R prints them.
            prefix = (
                f"{labels} + '.'"
                if columns.value.constant is None
                else repr(f"{columns.value.constant}.")
            )
            inner = f"{value}.add_prefix({prefix})" + (
                "" if value.rows is x.rows else f".set_axis({x}.index)"
            )
            _store(scope, owner, x.but(f"{x}.assign(**{inner})"))
            return
        if value.kind == "frame" and columns.is_single:
            value = value.but(f"{value}.iloc[:, 0]", "series")
        if value.kind == "frame" and value.rows is not x.rows:
            value = x.but(f"{value}.set_axis({x}.index)")
        value = repeated(value, x)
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
