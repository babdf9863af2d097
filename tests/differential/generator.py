"""A small random project that gives lists and flags in the many ways that CMake allows."""

import random
import shlex
from dataclasses import dataclass, field

from .expressions import EXOTIC, SIMPLE, SIMPLE_MAYBE_FALSE
from .unseen import custom_command, definitions, external_project
from .values import GPUS, LOOK_ALIKES, Values, quoted

# Lines of the top CMakeLists.txt that whoever configures it fills in.
INCLUDE = "@INCLUDE@"  # the module is included here, unless it is injected
CHOSEN = "@CHOSEN@"  # by here the module has chosen its list

VARIABLE = "CMAKE_CUDA_ARCHITECTURES"
HERE = "${CMAKE_CURRENT_SOURCE_DIR}"
CONFIGS = ["Debug", "Release"]
FOR_OLDER_CMAKE = """set(COMPILE_ONLY "$<COMPILE_ONLY:")
if(CMAKE_VERSION VERSION_LESS 3.27)
  set(COMPILE_ONLY "$<1:")
endif()"""


@dataclass
class Project:
    seed: int
    gpus: list[int]
    declared: bool = False  # the GPUs are in CUDA_ARCH_GPUS, not behind the fake driver
    injected: bool = False
    generator: str = "Ninja"
    compiler_arguments: str = ""  # they follow nvcc in CUDACXX
    files: dict[str, str] = field(default_factory=dict)
    definitions: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    given_lists: list[str] = field(default_factory=list)  # those there when the module chooses
    changes_list: bool = False  # the variable is set again after that
    unreadable: set[str] = field(default_factory=set)  # targets that an audit need not see through
    unseen: set[str] = field(default_factory=set)  # targets that run nvcc by a command of their own


@dataclass
class Directory:
    path: str  # empty, or with a closing slash
    lines: list[str] = field(default_factory=list)
    visible: list[str] = field(default_factory=list)  # the libraries that it can link
    unreadable: bool = False


def generate(seed):
    return Generator(seed).generate()


class Generator:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.pick = self.chance.choice
        gpus = sorted(set(self.chance.sample(GPUS, self.pick([1, 1, 1, 2]))))
        self.project = Project(seed, gpus)
        self.values = Values(self.chance, gpus, slips=self.pick([0, 0, 0.3, 0.6]))
        self.odds = self.values.odds
        self.minimum = self.pick([10, 17, 18, 20, 22, 22, 22, 22])
        self.exotic = self.odds(0.35)
        self.cxx = self.odds(0.6)
        self.count = 0
        self.objects = []  # the object libraries so far

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def obscures(self, probability):
        """Whether to use a means that the audit need not read."""
        return self.exotic and self.odds(probability)

    def generate(self):
        top = Directory("", [f"cmake_minimum_required(VERSION 3.{self.minimum})"])
        self.invocation()
        top.unreadable = bool(self.project.compiler_arguments)
        self.preamble(top)
        self.fill(top, self.pick([1, 1, 2, 2, 3, 4, 5]))
        return self.project

    # Text

    def shell_text(self):
        """Flags for a place that takes a piece of a command line."""
        words = [word for flag in self.values.flags() for word in flag]
        if self.odds(0.5):
            return shlex.join(words)
        special = str.maketrans({c: "\\" + c for c in '"\\ '})
        return " ".join(word.translate(special) for word in words)

    def expression(self, text, owner):
        """Perhaps wraps text in a generator expression."""
        if self.obscures(0.3):
            self.project.unreadable.add(owner)
            return self.pick(EXOTIC).format(text)
        if self.odds(0.05 + self.values.slips / 3):
            return self.pick(SIMPLE_MAYBE_FALSE).format(text)
        return self.pick(SIMPLE).format(text) if self.odds(0.4) else text

    def options(self, owner, shell=True):
        """Arguments for a place that takes a list of options. Without SHELL:, repeats are lost."""
        if self.obscures(0.25):
            self.project.unreadable.add(owner)
            return self.obscure_option()
        flags = self.values.flags() if self.odds(0.85) else [self.pick(LOOK_ALIKES)]
        items = []
        for flag in flags:
            if len(flag) == 1 or not shell or self.odds(0.05 + self.values.slips / 3):
                items += flag
            else:
                items.append("SHELL:" + shlex.join(flag))
        # A lone bracket or a last backslash swallows semicolons, but only within its own command.
        # The property does not show where that command ended.
        if any(item.count("[") != item.count("]") or item.endswith("\\") for item in items):
            self.project.unreadable.add(owner)
            return " ".join(map(quoted, items))
        text = self.expression(";".join(items), owner)
        return quoted(text) if "$<" in text else " ".join(map(quoted, items))

    def obscure_option(self):
        if self.odds(0.5):
            one, other = self.pick(GPUS), self.pick(self.project.gpus)
            number = f"$<IF:{self.pick(['$<CONFIG:Debug>', '$<EQUAL:1,2>'])},{one},{other}>"
            return f'"-gencode=arch=compute_{number},code=sm_{number}"'
        path = self.name("flags") + ".txt"
        flags = [flag for flag in self.values.flags(tame=True) if '"' not in flag[-1]]
        self.project.files[path] = "".join(" ".join(flag) + "\n" for flag in flags) + "-O2\n"
        form = self.pick(["--options-file={}", "-optf={}"])
        return quoted(form.format("${CMAKE_SOURCE_DIR}/" + path))

    def set_list(self, value):
        cache = self.pick(["", "", "", ' CACHE STRING ""', ' CACHE STRING "" FORCE'])
        line = f"set({VARIABLE} {quoted(value)}{cache})"
        return f"if(NOT DEFINED {VARIABLE})\n  {line}\nendif()" if self.odds(0.15) else line

    # The command line and the first lines

    def invocation(self):
        project = self.project
        project.declared = self.odds(0.4)
        project.injected = self.odds(0.5)
        project.generator = self.pick(["Ninja", "Ninja", "Unix Makefiles", "Ninja Multi-Config"])
        if "Multi" in project.generator:
            project.definitions["CMAKE_CONFIGURATION_TYPES"] = ";".join(CONFIGS)
        elif self.odds(0.7):
            project.definitions["CMAKE_BUILD_TYPE"] = self.pick([*CONFIGS, "debug"])
        if self.odds(0.2):
            project.definitions["CUDA_ARCH_POLICY"] = self.pick(["native", "native", "portable"])
        for place, name in (project.definitions, VARIABLE), (project.environment, "CUDAARCHS"):
            if self.odds(0.1):
                place[name] = self.values.list()
                project.given_lists.append(place[name])
        for place, name in (
            (project.definitions, "CMAKE_CUDA_FLAGS"),
            (project.environment, "CUDAFLAGS"),
        ):
            if self.odds(0.04):
                place[name] = self.shell_text()
        if self.obscures(0.05):
            project.compiler_arguments = f" -arch=sm_{self.pick(GPUS)}"
        for name in "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS":
            if self.odds(0.05):
                project.environment[name] = " ".join(map(" ".join, self.values.flags(tame=True)))

    def preamble(self, top):
        if self.odds(0.3):
            steps = [f"project(p {'CXX' if self.cxx else 'NONE'})", "enable_language(CUDA)"]
        else:
            steps = [f"project(p {'CXX ' * self.cxx}CUDA)"]
        if not self.project.injected:
            steps.insert(self.chance.randint(0, len(steps)), INCLUDE)
        if self.odds(0.2):
            self.project.given_lists.append(self.values.list())
            line = self.set_list(self.project.given_lists[-1])
            steps.insert(self.chance.randrange(len(steps)), line)
        top.lines += [*steps, CHOSEN, FOR_OLDER_CMAKE]
        if self.odds(0.08):
            top.lines.append("set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)")
            top.lines += ["set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)"] * self.odds(0.5)

    # Directories

    def fill(self, directory, targets):
        """Writes a directory with so many compiled targets in it and under it."""
        made = []
        while targets:
            self.directory_settings(directory, 0.3)
            for _ in range(self.pick([0, 0, 0, 1, 1, 3])):
                self.interface_library(directory)
            if directory.path.count("/") < 2 and self.odds(0.2):
                share = self.chance.randint(1, targets)
                made += self.subdirectory(directory, share)
                targets -= share
            else:
                made.append(self.target(directory))
                targets -= 1
        self.directory_settings(directory, 0.1)
        # add_definitions also reaches the targets that came before it.
        if directory.unreadable:
            self.project.unreadable.update(made)
        self.project.files[directory.path + "CMakeLists.txt"] = "\n".join(directory.lines) + "\n"
        return made

    def subdirectory(self, parent, targets):
        name = self.name("sub")
        parent.lines.append(f"add_subdirectory({name})")
        child = Directory(f"{parent.path}{name}/", [], [*parent.visible], parent.unreadable)
        made = self.fill(child, targets)
        # An imported library that is not GLOBAL stays in the directory that made it.
        new = child.visible[len(parent.visible) :]
        parent.visible += [name for name in new if not name.startswith("local")]
        return made

    def directory_settings(self, directory, probability):
        while self.odds(probability):
            if self.obscures(0.25):
                directory.unreadable = True
                line = definitions(self, directory)
            elif self.odds(0.1):
                line = self.pick([custom_command, custom_command, external_project])(
                    self, directory
                )
            elif self.odds(0.1):
                line = f"set(CMAKE_BUILD_TYPE {quoted(self.pick([*CONFIGS, '']))})"
            elif self.odds(0.1):
                line = self.compile_rule()
            elif self.odds(0.45):
                self.project.changes_list = True
                line = self.set_list(self.values.list())
            elif self.odds(0.6):
                name = "CMAKE_CUDA_FLAGS" + self.pick(["", "", "", "_DEBUG", "_RELEASE"])
                command = self.pick(["set(", "string(APPEND ", "string(APPEND "])
                line = f"{command}{name} {quoted(' ' + self.shell_text())})"
            else:
                owner = self.name("directory")
                line = f"add_compile_options({self.options(owner)})"
                directory.unreadable |= owner in self.project.unreadable
            directory.lines.append(line)

    def compile_rule(self):
        words = " ".join(" ".join(f) for f in self.values.flags(tame=True) if '"' not in f[-1])
        new = self.pick([f"{words} <FLAGS>", f"<FLAGS> {words}"])
        rule = "CMAKE_CUDA_COMPILE_OBJECT"  # older CMake has others in its place
        line = f'string(REPLACE "<FLAGS>" {quoted(new)} {rule} "${{{rule}}}")'
        return f"if({rule})\n  {line}\nendif()"

    # Targets

    def interface_library(self, directory):
        imported = self.pick(["", "", "", " IMPORTED GLOBAL", " IMPORTED"])
        name = self.name("local" if imported == " IMPORTED" else "usage")
        directory.lines.append(f"add_library({name} INTERFACE{imported})")

        def give(key, value):
            line = f"set_property(TARGET {name} APPEND PROPERTY INTERFACE_{key} {value})"
            command = f"target_{key.lower()}({name} INTERFACE {value})"
            directory.lines.append(line if imported or self.odds(0.2) else command)

        if self.odds(0.7):
            give("COMPILE_OPTIONS", self.options(name))
        if directory.visible and self.odds(0.25):
            other = self.pick(directory.visible)
            give("COMPILE_OPTIONS", self.forwarded(other, name, "INTERFACE_COMPILE_OPTIONS"))
        if self.odds(0.15):
            give("SOURCES", f"{HERE}/{self.source(directory, name, shared=True)}")
        if libraries := self.libraries(directory, name):
            give("LINK_LIBRARIES", libraries)
        self.publish(directory, name, can_alias=not imported)

    def forwarded(self, library, owner, key):
        """Another library's property, as LibTorch's libraries hand on one another's."""
        if library.removeprefix("p::") in self.project.unreadable:
            self.project.unreadable.add(owner)
        return f"$<TARGET_PROPERTY:{library},{key}>"

    def publish(self, directory, name, can_alias):
        directory.visible.append(name)
        if can_alias and self.odds(0.3):
            directory.lines.append(f"add_library(p::{name} ALIAS {name})")
            directory.visible.append(f"p::{name}")

    def libraries(self, directory, owner):
        """Some earlier libraries. Picking often from few of them makes diamonds."""
        count = min(len(directory.visible), self.pick([0, 1, 1, 2, 3]))
        items = []
        for name in self.chance.sample(directory.visible, count):
            if name.removeprefix("p::") in self.project.unreadable:
                self.project.unreadable.add(owner)
            if self.obscures(0.15):
                self.project.unreadable.add(owner)
                items.append(f"$<$<EQUAL:1,{self.pick('112')}>:{name}>")
            else:
                forms = ["$<BUILD_INTERFACE:{}>", "$<$<CONFIG:Debug>:{}>", "${{COMPILE_ONLY}}{}>"]
                forms += ["$<LINK_ONLY:{}>"] * owner.startswith(("usage", "local"))
                items.append(self.pick(forms).format(name) if self.odds(0.2) else name)
                if "CONFIG" in items[-1] and "Multi" in self.project.generator:
                    self.project.unreadable.add(owner)  # older CMake mixes up its sources
        return " ".join(items)

    def source(self, directory, owner, shared=False):
        """Makes a CUDA source, and gives its name. A shared one may be compiled elsewhere."""
        stem = self.name("k")
        path = f"{stem}.cu"
        if self.odds(0.12) and not (shared and directory.path):
            path = f"{stem}.cpp"
            directory.lines.append(f"set_source_files_properties({path} PROPERTIES LANGUAGE CUDA)")
        if not shared and self.odds(0.08):
            command = f"COMMAND ${{CMAKE_COMMAND}} -E touch {path}"
            directory.lines.append(f"add_custom_command(OUTPUT {path} {command})")
            return self.pick(["", "${CMAKE_CURRENT_BINARY_DIR}/"]) + path
        self.project.files[directory.path + path] = ""
        if self.odds(0.15):
            if self.odds(0.6):
                value = f"COMPILE_OPTIONS {self.options(owner, shell=False)}"
            else:
                value = f"COMPILE_FLAGS {quoted(self.shell_text())}"
            directory.lines.append(f"set_property(SOURCE {path} PROPERTY {value})")
        elif not shared and self.minimum < 20 and path.endswith(".cu") and self.odds(0.15):
            return stem
        return path

    def sources(self, directory, owner):
        items = [self.source(directory, owner)]
        if self.odds(0.3):
            items.append(self.source(directory, owner))
            if self.odds(0.25) and "." in items[-1]:
                line = f"set_property(SOURCE {items[-1]} PROPERTY HEADER_FILE_ONLY ON)"
                directory.lines.append(line)
        if "." in items[0] and self.obscures(0.1):
            self.project.unreadable.add(owner)
            items[0] = self.pick(["$<$<EQUAL:1,1>:{}>", "$<LOWER_CASE:{}>"]).format(items[0])
        elif "." in items[0] and self.odds(0.08):
            items[0] = f"$<$<BOOL:ON>:{items[0]}>"
        if self.cxx and self.odds(0.1):
            host = self.name("host") + ".cpp"
            self.project.files[directory.path + host] = ""
            if self.obscures(0.5):
                # nvcc's flags on a C++ target are a sign of something that cannot be seen.
                self.project.unreadable.add(owner)
                items = []
            items.append(host)
        if self.objects and self.odds(0.4):
            items.append(f"$<TARGET_OBJECTS:{self.pick(self.objects)}>")
        return " ".join(items)

    def file_set(self, directory, target, scope):
        """A source in a file set, where CMake has them for sources."""
        name = self.name("set")
        self.project.files[f"{directory.path}{name}.cu"] = ""
        lines = [f"target_sources({target} {scope} FILE_SET {name} TYPE SOURCES FILES {name}.cu)"]
        if self.odds(0.5):
            key = self.pick(["", "INTERFACE_"]) + "COMPILE_OPTIONS"
            options = self.options(target, shell=False)
            lines.append(f"set_property(FILE_SET {name} TARGET {target} PROPERTY {key} {options})")
        directory.lines += ["if(CMAKE_VERSION VERSION_GREATER_EQUAL 4.4)", *lines, "endif()"]

    def target(self, directory):
        kind = self.pick(["", "", "", "STATIC", "STATIC", "SHARED", "OBJECT", "OBJECT"])
        name = self.name("lib" if kind else "app")
        sources = self.sources(directory, name)
        add = directory.lines.append
        add(
            f"add_library({name} {kind} {sources})" if kind else f"add_executable({name} {sources})"
        )

        def give(key, value):
            add(f"set_property(TARGET {name} PROPERTY {key} {value})")

        def scope():
            return self.pick(["PRIVATE", "PRIVATE", "PUBLIC", "PUBLIC", "INTERFACE"])

        only = kind == "OBJECT" and self.odds(0.3)
        if only:
            give(f"CUDA_{self.pick(['PTX', 'PTX', 'CUBIN', 'FATBIN', 'OPTIX'])}_COMPILATION", "ON")
        elif self.odds(0.08):
            give("CUDA_SEPARABLE_COMPILATION", "ON")
            if self.odds(0.4):
                give("INTERPROCEDURAL_OPTIMIZATION" + self.pick(["", "", "_RELEASE"]), "ON")
        elif self.odds(0.06):
            flag = self.pick(["-rdc=true", "--relocatable-device-code=true"])
            add(f'target_compile_options({name} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:{flag}>")')
        if kind != "OBJECT" and self.odds(0.08):
            give("CUDA_RESOLVE_DEVICE_SYMBOLS", "ON")
        if self.odds(0.1):
            self.file_set(directory, name, scope() if kind else "PRIVATE")

        flags_only = self.odds(0.25)
        if flags_only:
            give("CUDA_ARCHITECTURES", '""' if self.minimum < 18 and self.odds(0.5) else "OFF")
        elif self.odds(0.3):
            give("CUDA_ARCHITECTURES", quoted(self.values.list()))
        if self.odds(0.2 if flags_only else 0.06):
            give("COMPILE_FLAGS", quoted(self.shell_text()))
        elif flags_only and not self.odds(self.values.slips):
            add(f"target_compile_options({name} PRIVATE {self.options(name)})")
        while self.odds(0.2):
            before = "BEFORE " * self.odds(0.15)
            add(f"target_compile_options({name} {before}{scope()} {self.options(name)})")
        if libraries := self.libraries(directory, name):
            add(f"target_link_libraries({name} {scope()} {libraries})")
        if kind and not only:
            self.publish(directory, name, can_alias=True)
            self.objects += [name] * (kind == "OBJECT")
        return name
