"""Import a stack of every method that `from_r` covers, and save it beside R's predictions.

python -m tests.storage.write_imported_stack

needs R. Like the other saved models, it is rewritten only for a format that no release has used.
"""

import json

import pyensemble as pe
from r_compat import from_r
from tests.storage.write_fixtures import CURRENT
from tests.support.r_models import fit_in_r, r_array, r_frame

_STACK = """{
  d <- d[1:60, ]
  members <- c(
    caretList(two ~ poly(a, 2) + b + f + o + l + s, d, trControl = cv(d$two),
              tuneList = specs(d$two), preProcess = c("center", "scale")),
    caretList(d[mixed], d$y, methodList = "lm", trControl = cv(d$y))
  )
  stacked(members, "greedy", d$two)
}"""
_ROWS = 'new[1:6, c(mixed, "l", "s")]'


def write_imported_stack(folder):
    stack = from_r(fit_in_r(_STACK), newdata=r_frame("new"))
    in_r = {
        "rows": r_frame(_ROWS).to_dict("list"),
        "stack": r_array(f"predicted(model, {_ROWS})").tolist(),
        "members": r_array(f"predicted(model$models, {_ROWS})").tolist(),
    }
    pe.save(stack, folder / "imported_stack.pyens")
    (folder / "imported_stack.json").write_text(json.dumps(in_r) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write_imported_stack(CURRENT)
