"""A run as JUnit XML: one test case for each run of each script."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from agent.scripts.report import fault_lines, plain, title, transcript
from agent.scripts.results import Played


def junit(runs: Sequence[Played], repeats: int) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="confidence", tests=str(len(runs)))
    for run in runs:
        name, file = plain([title(run, repeats)]), plain([str(run.loaded.path)])
        case = SubElement(suite, "testcase", classname="confidence", name=name, file=file, time=f"{run.seconds:.3f}")
        if run.faults:
            fault = next((fault for fault in run.faults if fault.kind == "error"), run.faults[0])
            message = plain([" ".join([f"turn {fault.turn}: {fault.title}", *fault.details])])
            case.set("line", str(fault.line))
            SubElement(case, fault.kind, message=message).text = plain(fault_lines(run))
        elif run.skipped:
            SubElement(case, "skipped", message=run.skipped)
        SubElement(case, "system-out").text = plain(transcript(run))
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    suite.set("time", f"{sum(run.seconds for run in runs):.3f}")
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode")
