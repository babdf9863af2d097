"""The manual says what the product does."""

import re
import shutil
import sys
from pathlib import Path

from harness import APP, ROOT, driver, nvcc, run, script, toolkit

README = (ROOT / "README.md").read_text()
PAGES = {path: path.read_text() for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
MANUAL = "".join(PAGES.values())
CODE = "".join(
    path.read_text()
    for folder in ("cmake", "templates")
    for path in (ROOT / folder).rglob("*.cmake")
)


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_readmes_three_lines_give_its_status_block(project):
    project.write(blocks(README, "cmake")[0], APP)
    (project.source / "CudaArchSelect").symlink_to(ROOT)
    env = driver("9.0 NVIDIA H100 80GB HBM3", cuda="13.0", version="580.178.04")
    done = project.configure(env=env, CMAKE_CUDA_COMPILER=toolkit("13.0")).quiet()
    assert blocks(README, "text")[0] in done.out


def test_the_readmes_refusal_is_as_it_is_printed_and_its_fix_works(project):
    project.write(blocks(README, "cmake")[0], APP)
    (project.source / "CudaArchSelect").symlink_to(ROOT)
    new, old = toolkit("13.0"), toolkit("12.9")
    env = driver("6.1 NVIDIA GeForce GTX 1060 6GB", cuda="13.0", version="580.95.05")
    env |= {"CUDA_HOME": str(Path(old).parents[1])}
    shown = blocks(README, "text")[1].replace("/usr/local/cuda-12.9/bin/nvcc", old)
    printed = project.configure(env=env, CMAKE_CUDA_COMPILER=new).err
    assert all(part in printed for part in shown.split("...\n"))
    project.binary = project.source / "new"
    project.configure(re.search(r"-D\S+", shown)[0], env=env).quiet().says("built for 61")


def test_the_wheel_is_named_for_this_version():
    version = (ROOT / "cmake" / "CudaArchSelect" / "VERSION").read_text().strip()
    assert set(re.findall(r"(?:cuda_arch-|GIT_TAG v)([\d.]+)", MANUAL)) == {version}


def test_the_manual_stays_short():
    assert len(MANUAL.split()) <= 16_500


def test_the_table_of_formats():
    section = PAGES[ROOT / "docs" / "script.md"].split("## Formats")[1].split("##")[0]
    rows = re.findall(r"^\| `(\w+)`[^|]*\| `(.*)` \|$", section, re.MULTILINE)
    assert len(rows) == 6
    for name, text in rows:
        assert script(TOOLKIT="12.4", LIST="75-real;86", FORMAT=name).list == text


def test_the_example_script(tmp_path):
    for part in ("cmake", "detect/probe", "examples/hello", "scripts"):
        shutil.copytree(ROOT / part, tmp_path / part)
    done = run(tmp_path / "scripts" / "example", "-DCUDA_ARCH_GPUS=8.6", env=driver(CUDACXX=nvcc()))
    assert done.says("building for 86", "no GPU here").code == 0


def test_every_setting_command_and_reason_is_documented():
    settings = set(re.findall(r"\bCUDA_ARCH_[A-Z_]+", CODE)) - {"CUDA_ARCH_START_FOLDER"}
    commands = set(re.findall(r"function\((cuda_arch_\w+)", CODE))
    assert (len(settings), len(commands)) >= (13, 4)
    assert {name for name in settings | commands if name not in MANUAL} == set()

    troubleshooting = PAGES[ROOT / "docs" / "troubleshooting.md"]
    headings = set(re.findall(r"^## ([a-z-]+)$", troubleshooting, re.MULTILINE))
    shapes = (
        r"\w+-too-\w+|(?:no|not|two|below|bad|unknown|unsupported)-[a-z]+|driver-broken|overridden"
    )
    shapes += "|host-compiler"
    commands = re.sub(r'#.*|"(?:\\.|[^"\\])*"', "", CODE)  # tags are never quoted
    # The probe's words, which are not tags.
    detection = {"no-device", "no-driver", "no-permission", "no-probe", "not-loaded"}
    assert set(re.findall(rf"(?<=[\s(])({shapes})\b", commands)) - detection == headings


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / path).resolve() if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)$", PAGES[target].lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", name).replace(" ", "-") for name in headings]
                assert anchor in anchors, (page, anchor)


def test_the_compatibility_page_is_current():
    generated = run(sys.executable, ROOT / "scripts" / "compatibility_page.py").quiet().out
    assert generated == PAGES[ROOT / "docs" / "compatibility.md"]
