"""An import-linter contract. The built-in kinds can forbid a list of packages, but not everything off a list."""

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, fields, output

ALLOWED = {
    "pydantic",
    # The parts of the standard library that have no I/O, clock or randomness.
    *("__future__", "abc", "bisect", "collections", "contextlib", "copy", "dataclasses", "decimal", "difflib", "enum"),
    *("fractions", "functools", "graphlib", "hashlib", "heapq", "itertools", "json", "math", "operator", "re"),
    *("statistics", "string", "textwrap", "types", "typing", "unicodedata"),
    # For dates as values. Today's comes from the caller.
    "datetime",
}


class PureContract(Contract):
    package = fields.StringField()

    def check(self, graph: ImportGraph, verbose: bool, **_: object) -> ContractCheck:
        package = str(self.package)
        strays = [
            f"{module} -> {imported}"
            for module in sorted({package, *graph.find_descendants(package)})
            for imported in sorted(graph.find_modules_directly_imported_by(module))
            if imported.partition(".")[0] not in {package, *ALLOWED}
        ]
        return ContractCheck(kept=not strays, metadata={"strays": strays})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for stray in check.metadata["strays"]:
            output.print_error(stray)
