"""Reports pytest's results. Under xdist the controller hears of every test, so workers need no hook."""

import os
import traceback
from types import ModuleType
from typing import Any, Dict, Generator, List, Optional, Set

from loopagent_journal import Journal
from pluggy import HookimplMarker

hook = HookimplMarker("pytest")
Wrapper = Generator[None, Any, None]


def install(config: ModuleType) -> None:
    create = config.PytestPluginManager.__init__

    def create_and_register(manager: Any, *args: Any, **kwargs: Any) -> None:
        create(manager, *args, **kwargs)
        if Journal.current is None:
            manager.register(Plugin(), "loopagent")

    config.PytestPluginManager.__init__ = create_and_register


def title(nodeid: str) -> str:
    return nodeid.partition("[")[0].rpartition("::")[2]


class Plugin:
    def __init__(self) -> None:
        self.journal: Optional[Journal] = None
        self.root = ""
        self.session: Any = None
        self.reports: Dict[str, List[Any]] = {}
        self.finished: Set[str] = set()
        self.interruption = ""
        self.faulted = False

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_parse(self) -> Wrapper:
        """Surrounds the reading of PYTEST_ADDOPTS and the import of the first conftest files."""
        self.journal = Journal.begin("pytest")
        outcome = yield
        if outcome.excinfo:
            self.abort(outcome.excinfo[1])

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Wrapper:
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        outcome = yield
        if outcome.excinfo:
            self.abort(outcome.excinfo[1])
        elif self.journal:
            self.journal.close(self.conclude(config, outcome.get_result()))

    def abort(self, error: BaseException) -> None:
        if not self.journal:
            return
        if getattr(error, "returncode", None) == 0 or (isinstance(error, SystemExit) and not error.code):
            self.journal.close(None)
            return
        cause = error.__cause__ or error
        self.fault(str(getattr(error, "path", "")), "".join(traceback.format_exception(type(cause), cause, cause.__traceback__, -3)))
        self.journal.close("end")

    def conclude(self, config: Any, status: int) -> Optional[str]:
        # A test that is interrupted, or whose xdist worker dies, never finishes.
        for nodeid, reports in list(self.reports.items()):
            if any(report.failed for report in reports):
                self.pytest_runtest_logfinish(nodeid)
        session = self.session
        if session is None:
            return None if self.interruption else "end"
        unreached = len(self.finished) < session.testscollected and not config.option.collectonly
        if status != 0 and (session.shouldfail or session.shouldstop or self.faulted or "stopping after" in self.interruption):
            if unreached or self.interruption or (self.faulted and session.shouldfail):
                self.write("stopped")
        elif status != 0 and self.interruption:
            self.fault("", self.interruption)
        elif self.interruption or (unreached and status == 0):
            return None
        return "end"

    def write(self, kind: str, **fields: Any) -> None:
        if self.journal:
            self.journal.write(kind, **fields)

    def fault(self, file: str, output: str) -> None:
        self.faulted = True
        self.write("fault", file=file, output=output)

    def path(self, nodeid: str) -> str:
        return os.path.normpath(os.path.join(self.root, nodeid.partition("::")[0]))

    @hook(tryfirst=True)
    def pytest_sessionstart(self, session: Any) -> None:
        self.session = session

    @hook(trylast=True)
    def pytest_collection_modifyitems(self, config: Any, items: List[Any]) -> None:
        if not self.journal or not self.journal.only:
            return
        only = self.journal.only
        wanted = [item for item in items if (os.path.realpath(self.path(item.nodeid)), title(item.nodeid)) in only]
        # With no test left pytest would fail, and keep the command's other runners from running.
        if wanted:
            items[:] = wanted

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.fault(self.path(report.nodeid), str(report.longrepr))

    def pytest_internalerror(self, excrepr: Any) -> None:
        self.fault("", str(excrepr))

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        self.interruption = excinfo.exconly()

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.outcome == "rerun":
            self.reports.pop(report.nodeid, None)
        else:
            self.reports.setdefault(report.nodeid, []).append(report)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        """A test's phases and subtests make one result."""
        reports = self.reports.pop(nodeid, [])
        if not reports:
            return
        self.finished.add(nodeid)
        failed = [report for report in reports if report.failed]
        own = [report for report in reports if not hasattr(report, "context")]
        passed = any(report.when == "call" and report.passed and not hasattr(report, "wasxfail") for report in own)
        output = [str(report.longrepr) for report in failed]
        if failed:
            output += ["--- %s\n%s" % section for section in failed[-1].sections]
        file, place = self.path(nodeid), getattr(reports[0], "location", None) or ("", None)
        declared_here = isinstance(place[1], int) and self.path(place[0]) == file
        self.write(
            "test",
            name=file + "".join(nodeid.partition("::")[1:]),
            title=title(nodeid),
            file=file,
            line=place[1] + 1 if declared_here else 0,
            outcome="failed" if failed else "passed" if passed else "skipped",
            output="\n".join(output),
        )
