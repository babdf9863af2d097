"""Ways to give flags that no property shows. Each takes the generator, and gives a line."""

from .values import quoted


def hidden(generator, directory, text):
    """A line that runs some code: where it stands, or through a file, a loop or a function."""
    name = generator.name("part")
    way = generator.pick(["here", "file", "loop", "function"])
    if way == "here":
        return text
    if way == "function":
        generator.project.files[f"{directory.path}{name}.cmake"] = (
            f"function({name})\n{text}\nendfunction()\n"
        )
        return f"include({name}.cmake)\n{name}()"
    generator.project.files[f"{directory.path}{name}.cmake"] = text + "\n"
    if way == "file":
        return f"include({name}.cmake)"
    return f"foreach(part {name})\n  include(${{part}}.cmake)\nendforeach()"


def definitions(generator, directory):
    flags = generator.values.flags(tame=True)
    words = " ".join(quoted(word) for flag in flags for word in flag)
    name = generator.name("define")
    ways = [
        f"add_definitions({words})",
        f"set({name} {words})\nadd_definitions(${{{name}}})\nunset({name})",
        f"macro({name})\n  add_definitions(${{ARGN}})\nendmacro()\n{name}({words})",
        f"if(WIN32)\n  add_definitions({words})\nendif()",
    ]
    return hidden(generator, directory, generator.pick(ways))


def custom_command(generator, directory):
    """One that calls nvcc, or is in a branch that never runs."""
    name = generator.name("custom")
    nvcc = generator.pick(["${CMAKE_CUDA_COMPILER}", "${FOUND}", "nvcc"])
    arch = generator.pick(generator.project.gpus + [75])
    text = (
        f"find_program(FOUND nvcc)\nadd_custom_target({name} COMMAND {nvcc} -arch=sm_{arch} k.cu)"
    )
    if generator.odds(0.3):
        text = f"if(WIN32)\n{text}\nendif()"
    else:
        generator.project.unseen.add(name)
    return hidden(generator, directory, text)


def external_project(generator, directory):
    name = generator.name("external")
    has_cuda = generator.odds(0.7)
    generator.project.files[f"{name}/CMakeLists.txt"] = "project(inner)\n"
    generator.project.files[f"{name}/src/k.{'cu' if has_cuda else 'c'}"] = ""
    generator.project.unseen |= {name} if has_cuda else set()
    call = f"ExternalProject_Add({name} SOURCE_DIR ${{CMAKE_SOURCE_DIR}}/{name})"
    return hidden(generator, directory, f"include(ExternalProject)\n{call}")
