"""Counts the cases behind CTest's jobs, and names those that failed or were skipped."""

import sys
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

build = Path(sys.argv[1])
passed, failed, skipped = 0, [], defaultdict(list)
for job in ElementTree.parse(build / "reports/ctest.xml").iter("testcase"):
    report = build / "reports" / f"{job.get('name')}.xml"
    failed_before = len(failed)
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else []:
        name = f"{job.get('name')}: {case.get('classname').split('.')[-1]}.{case.get('name')}"
        if case.find("failure") is not None or case.find("error") is not None:
            failed.append(name)
        elif (skip := case.find("skipped")) is not None:
            skipped[skip.get("message", "?").strip().splitlines()[-1]].append(name)
        else:
            passed += 1
    # A crash leaves no report, and a sanitizer may object after every case has passed.
    if len(failed) == failed_before and (job.get("status") == "fail" or not report.exists()):
        failed.append(f"{job.get('name')}: the process failed")

lines = sorted(f"{name}: {reason}\n" for reason, names in skipped.items() for name in names)
(build / "skipped-tests.txt").write_text("".join(lines))
for reason, names in sorted(skipped.items()):
    print(f"SKIPPED {len(names)}, such as {names[0]}: {reason}")
print(f"{build / 'skipped-tests.txt'} names every skipped test")
for name in failed:
    print(f"FAILED {name}")
print(f"{passed} passed, {len(failed)} failed, {len(lines)} skipped")
sys.exit(0 if passed and not failed else 1)
