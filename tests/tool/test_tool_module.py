"""cuda-arch module. tests/package/test_wheels.py has the real installs."""

import shutil

from harness import MODULE, run
from package.installed import VERSION, module_of
from tool.support import cuda_arch, program, refused


def copied(prefix):
    (prefix / "bin").mkdir(parents=True)
    return shutil.copy(program(), prefix / "bin")


def installed(home, version):
    (home / "cmake" / "CudaArchSelect").mkdir(parents=True)
    (home / "cmake" / "CudaArchSelect" / "VERSION").write_text(version + "\n")
    return shutil.copy(MODULE, home / "cmake")


def test_in_its_build_folder_it_names_the_sources():
    assert cuda_arch("module").quiet().out == f"{MODULE}\n"


def test_a_lone_copy_says_where_to_get_the_module(tmp_path):
    done = run(copied(tmp_path), "module")
    refused(done, "scripts/install", f"pip install cuda_arch-{VERSION}-")
    assert done.out == ""


def test_it_takes_only_the_module_of_its_own_release(tmp_path):
    copy = copied(tmp_path)
    installed(tmp_path / "share/CudaArchSelect", "1.1.0")
    installed(tmp_path / "lib/python3.10/site-packages/cuda_arch", "9.0.0")
    refused(run(copy, "module"), VERSION)
    own = installed(tmp_path / "lib/python3.12/site-packages/cuda_arch", VERSION)
    assert str(module_of(copy, tmp_path)) == own


def test_a_link_leads_to_the_module(tmp_path):
    (tmp_path / "link").symlink_to(copied(tmp_path / "é prefix"))
    own = installed(tmp_path / "é prefix/share/CudaArchSelect", VERSION)
    assert str(module_of(tmp_path / "link", tmp_path)) == own
