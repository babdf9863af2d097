"""cuda-arch on saved container images, as tar files and as folders."""

import hashlib
import json
import tarfile

import pytest
from tool.packing import tarred, write, zipped
from tool.support import fatbin, outcome, program, verdicts

GOOD, BAD = fatbin(80), fatbin(100)
OLD, NEW = tarred({"k": BAD}), tarred({"k": GOOD})


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    program()
    monkeypatch.chdir(tmp_path)


def saved(layout, *images):
    """An archive of images, each a list of layers, and the name of each layer in it."""
    members, names = {}, {}

    def add(data):
        digest = hashlib.sha256(data).hexdigest()
        names[data] = f"{digest}/layer.tar" if layout == "docker" else f"blobs/sha256/{digest}"
        members[names[data]] = data
        return {"digest": f"sha256:{digest}"}

    for layers in images:
        digests = [add(layer) for layer in reversed(layers)][::-1]
        if layout == "oci":
            add(json.dumps({"schemaVersion": 2, "layers": digests}).encode())
    if layout == "docker":
        manifest = [{"Layers": [names[layer] for layer in layers]} for layers in images]
        members["manifest.json"] = json.dumps(manifest).encode()
    return members, names


@pytest.mark.parametrize(("layout", "outer", "inner"), [("docker", "gz", ""), ("oci", "", "gz")])
def test_later_layers_replace_earlier_ones(layout, outer, inner):
    gone = ["lib/new", "lib/deleted", "folder/k", "opaque/k", "relinked/k", "lib/linked"]
    base = dict.fromkeys(gone, BAD) | {"lib/a.whl": zipped({"k": BAD}), "lib/cut.so": BAD[:30]}
    base |= {"lib/kept": GOOD, "folder2/k": GOOD, "twin": GOOD, "twin2": (tarfile.LNKTYPE, "twin")}
    whiteouts = ["lib/.wh.deleted", "lib/.wh.a.whl", "lib/.wh.cut.so", ".wh.folder", ".wh.twin"]
    top = {"lib": (tarfile.DIRTYPE, ""), "./lib/new": GOOD, "opaque/own": GOOD}
    top |= dict.fromkeys([*whiteouts, "opaque/.wh..wh..opq"], b"")
    top |= {"relinked": (tarfile.SYMTYPE, "lib"), "lib/linked": (tarfile.SYMTYPE, "new")}
    base, top = tarred(base, inner), tarred(top, inner)

    members, names = saved(layout, [base, top])
    write({"image": tarred(members, outer)})
    shown = {base: ["folder2/k", "lib/kept", "twin"], top: ["./lib/new", "opaque/own"]}
    paths = [f"image({names[layer]})({name})" for layer in shown for name in shown[layer]]
    assert outcome("image") == (0, sorted(paths), [], [])

    for images in [[top, base]], [[base, top], [base]]:
        write({"image": tarred(saved(layout, *images)[0], outer)})
        assert f"image({names[base]})(lib/new)" in outcome("image")[1]


def test_a_layer_that_docker_stored_as_a_link():
    manifest = json.dumps([{"Layers": [f"{name}/layer.tar" for name in "abc"]}]).encode()
    members = {"a/layer.tar": tarred({"k": BAD}), "b/layer.tar": tarred({"k": GOOD})}
    members |= {"c/layer.tar": (tarfile.SYMTYPE, "../a/layer.tar"), "manifest.json": manifest}
    write({"image": tarred(members)})
    assert verdicts("image", code=1) == {"image(a/layer.tar)(k)": "fails"}


def blob(data):
    return f"blobs/sha256/{hashlib.sha256(data).hexdigest()}"


class Layout:
    """The members of an OCI layout. Each method returns a descriptor."""

    def __init__(self):
        self.members = {"oci-layout": b'{"imageLayoutVersion": "1.0.0"}'}

    def add(self, data, kind):
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.members[blob(data)] = data
        return {"mediaType": kind, "digest": blob(data)[6:].replace("/", ":"), "size": len(data)}

    def image(self, *layers, kind="application/vnd.oci.image.layer.v1.tar", cpu="amd64"):
        manifest = {
            "config": self.add({"architecture": cpu}, "application/vnd.oci.image.config.v1+json"),
            "layers": [self.add(layer, kind) for layer in layers],
        }
        descriptor = self.add(manifest, "application/vnd.oci.image.manifest.v1+json")
        return descriptor | {"platform": {"architecture": cpu}}

    def index(self, *images):
        inner = self.add({"manifests": images}, "application/vnd.oci.image.index.v1+json")
        self.members["index.json"] = json.dumps({"schemaVersion": 2, "manifests": [inner]}).encode()
        return inner

    def lose(self, descriptor):
        name = "blobs/" + descriptor["digest"].replace(":", "/")
        del self.members[name]
        return name


@pytest.fixture(name="check", params=["tar", "folder in a tar", "folder"])
def check_in_each_form(request, tmp_path_factory):
    """The outcome for a layout, with the paths reduced to the names of its blobs."""

    def check(layout):
        path = tmp_path_factory.mktemp("image") / "image"
        if request.param == "folder":
            write(layout.members, path)
        else:
            top = "" if request.param == "tar" else "top/"
            path.write_bytes(tarred({top + name: data for name, data in layout.members.items()}))
        code, *lists = outcome(path)
        return code, *([each[each.index("blobs/") :][:77] for each in paths] for paths in lists)

    return check


def test_only_what_the_index_reaches_counts(check):
    layout = Layout()
    layout.image(OLD, b"\x1f\x8b\x08 a damaged layer", zipped({"k": BAD}))
    layout.index(layout.image(tarred({"k": BAD, "other": b""}), NEW, tarred({}), tarred({}, "gz")))
    assert check(layout) == (0, [blob(NEW)], [], [])


def test_a_layer_that_is_missing_or_unreadable_is_no_pass(check):
    layout = Layout()
    layout.index(layout.image(OLD, NEW))
    layout.members[blob(OLD)] = bytes(range(256)) * 99
    assert check(layout) == (2, [blob(NEW)], [], [blob(OLD)])
    del layout.members[blob(OLD)]
    assert check(layout) == (2, [blob(NEW)], [], [blob(OLD)])
    del layout.members[blob(NEW)]
    assert check(layout) == (2, [], [], sorted([blob(OLD), blob(NEW)]))
    layout.members[blob(OLD)] = OLD
    assert check(layout) == (1, [blob(OLD)], [], [blob(NEW)])


def test_a_missing_manifest_is_no_pass(check):
    layout = Layout()
    image = layout.image(NEW)
    index = layout.index(image)
    for descriptor in [image, index]:
        name = layout.lose(descriptor)
        assert check(layout) == (2, [], [], [name])


def test_attestations_and_other_platforms_may_be_left_out(check):
    layout = Layout()
    arm, power = layout.image(OLD, cpu="arm64"), layout.image(OLD, cpu="ppc64le")
    attestation = layout.image(b"{}", b"[]", kind="application/vnd.in-toto+json", cpu="unknown")
    layout.index(arm, power, attestation, layout.image(NEW))
    layout.lose(power)
    del layout.members[blob(OLD)], layout.members[blob(b"{}")]
    assert check(layout) == (0, [blob(NEW)], [], [])


def test_a_docker_image_that_lacks_a_layer():
    members, names = saved("docker", [OLD, NEW])
    del members[names[OLD]]
    write({"image": tarred(members)})
    assert outcome("image") == (2, [f"image({names[NEW]})(k)"], [], [f"image({names[OLD]})"])


def test_other_json_is_no_manifest():
    members = {"model/manifest.json": b'[{"Layers": ["conv"]}]', "index.json": b'{"a": 1}'}
    write({"a.tar": tarred(members | {"blobs/k": GOOD})})
    assert outcome("a.tar") == (0, ["a.tar(blobs/k)"], [], [])
