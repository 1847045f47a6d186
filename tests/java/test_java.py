"""Builds the jar with Maven, and runs its JUnit tests and the manual's examples.

The build needs MANYLANE_JAVA=ON. $MANYLANE_JVM may name another `java` to run them on.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.java

ROOT = Path(__file__).resolve().parents[2]
JAVA = os.environ.get("MANYLANE_JVM") or shutil.which("java")
VERSION = re.search(r'MANYLANE_VERSION "(.*)"', (ROOT / "include/manylane/core.h").read_text())[1]
MANUAL = (ROOT / "docs/java.md").read_text("utf-8")
EXAMPLES = {
    re.search(r"public class (\w+)", source)[1]: (source, output)
    for source, output in re.findall(r"```java\n(.*?)```\s*```text\n(.*?)```", MANUAL, re.DOTALL)
}
JUNIT_CASES = [
    f"{path.stem}.{name}"
    for path in sorted(ROOT.glob("java/src/test/java/manylane/*Test.java"))
    for name in re.findall(r"@Test\s+public void (\w+)", path.read_text("utf-8"))
]
PROJECT = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>example</artifactId><version>1</version>
  <properties>
    <maven.compiler.release>8</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>{dependency}</dependencies>
  <build><plugins>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
  </plugins></build>
</project>"""


def run(*line, status=0):
    result = subprocess.run(line, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("java")


@pytest.fixture(scope="module")
def maven(build_folder, work):
    if not list(build_folder.glob("java/natives/*/*.so")) or shutil.which("mvn") is None:
        pytest.skip("needs Maven, and a build with MANYLANE_JAVA=ON")
    flags = ["-B", "-q", f"-Dmaven.repo.local={work}/repository"]
    if Path("/usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin").is_dir():
        flags += ["-s", ROOT / "java/debian-settings.xml"]
    return lambda pom, *arguments: run("mvn", *flags, "-f", pom, *arguments)


@pytest.fixture(scope="module")
def jar(maven, build_folder, work):
    """The installed jar. The JUnit tests have run, and left their reports."""
    properties = {
        "manylane.natives": build_folder / "java/natives",
        "manylane.output": work / "target",
        "maven.compiler.failOnWarning": "true",
        "maven.test.failure.ignore": "true",
        "jvm": JAVA,
        "argLine": "-Xcheck:jni",
    }
    maven(ROOT / "java/pom.xml", *(f"-D{k}={v}" for k, v in properties.items()), "install")
    return work / f"repository/manylane/manylane/{VERSION}/manylane-{VERSION}.jar"


@pytest.fixture(scope="module")
def junit_results(jar, work):
    results = {
        f"{case.get('classname').removeprefix('manylane.')}.{case.get('name')}": case
        for report in work.glob("target/surefire-reports/TEST-*.xml")
        for case in ElementTree.parse(report).iter("testcase")
    }
    assert sorted(results) == sorted(JUNIT_CASES)
    return results


@pytest.mark.parametrize("name", JUNIT_CASES)
def test_junit(name, junit_results):
    for outcome in junit_results[name]:
        if outcome.tag == "skipped":
            pytest.skip(outcome.get("message") or "an assumption does not hold")
        assert outcome.tag not in ("failure", "error"), outcome.text


def test_the_jvm_finds_no_misuse_of_jni(junit_results, work):
    """-Xcheck:jni writes past Java's streams, and Surefire keeps what it writes."""
    dumps = work.glob("target/surefire-reports/*.dump*")
    warnings = re.findall("WARNING.*", "".join(path.read_text() for path in dumps))
    # Java 8's own launcher is warned of this call, which we never make.
    assert [line for line in warnings if "from CallStaticObjectMethod" not in line] == []


@pytest.fixture(scope="module")
def example_classes(maven, jar, work):
    """A Maven project outside the checkout, with the manual's dependency and its examples."""
    project = work / "example"
    sources = project / "src/main/java"
    sources.mkdir(parents=True)
    dependency = re.search(r"```xml\n(.*?)```", MANUAL, re.DOTALL)[1]
    (project / "pom.xml").write_text(PROJECT.format(dependency=dependency))
    assert len(EXAMPLES) == MANUAL.count("```java")
    for name, (source, _) in EXAMPLES.items():
        (sources / f"{name}.java").write_text(source, "utf-8")
    maven(project / "pom.xml", "compile")
    return project / "target/classes"


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_prints_what_the_manual_says(name, example_classes, jar):
    assert run(JAVA, "-cp", f"{example_classes}:{jar}", name).stdout == EXAMPLES[name][1]


def test_the_jar_runs_its_self_test(jar):
    assert re.fullmatch(f"manylane {VERSION} on linux-.* passed\n", run(JAVA, "-jar", jar).stdout)


def test_a_folder_that_is_mounted_noexec_is_named(jar, tmp_path):
    script = 'mount -t tmpfs -o noexec tmpfs "$0" && "$@"'
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
    if subprocess.run([*mounted, "true"], capture_output=True).returncode != 0:
        pytest.skip("cannot mount a file system in a namespace")
    error = run(*mounted, JAVA, f"-Djava.io.tmpdir={tmp_path}", "-jar", jar, status=1).stderr
    assert f"If {tmp_path} is mounted noexec, name another folder with -Dmanylane.tmpdir" in error
