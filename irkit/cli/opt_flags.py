"""The flags of `irkit-opt`, which are spelled as for `mlir-opt`, with one dash or two."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from irkit.ir import Diagnostic, Rules, commas

if TYPE_CHECKING:
    from irkit.passes.pipeline import Stage

SWITCHES = {
    "allow-unregistered-dialect": "keep unknown ops, types and attributes as they are",
    "mlir-print-ir-after-all": "print the IR to standard error after each pass",
    "mlir-print-op-generic": "print every op in generic form",
    "split-input-file": "treat each piece between `// -----` lines as a file of its own",
    "verify-diagnostics": "succeed if the errors are just those that `// expected-error {{...}}` names",
    "view-op-graph": "print the def-use graph of the result to standard error, as Graphviz DOT",
    "help": "show this text",
    "version": "show the version",
}
VALUED = {
    "o": ("FILE", "write the result to FILE"),
    "pass-pipeline": ("TEXT", "the passes, as in 'builtin.module(canonicalize)'"),
    "bug": ("NAME", "swap in the faulty rule of a real MLIR bug; may be repeated"),
}


class Flags(NamedTuple):
    input: str
    output: str
    switches: set[str]
    passes: list[str]  # The flags that name passes, as they were given.
    stages: "list[Stage]"
    rules: Rules


def parse_flags(words: Sequence[str]) -> Flags:
    if len(words) <= 1 and not any(word.startswith("-") for word in words):  # No flags, so no need to load the passes.
        return Flags(words[0] if words else "-", "-", set(), [], [], Rules())
    from irkit.passes.pipeline import BOOLEANS, PASSES, parse_pipeline

    files, output, switches, passes, rules = [], "-", set(), [], Rules()
    rest = iter(words)
    for word in rest:
        name, has_value, value = word.removeprefix("-").removeprefix("-").partition("=")
        if word == "-" or not word.startswith("-"):
            files.append(word)
        elif name in PASSES:
            passes.append(word)
        elif name in SWITCHES or name == "h":
            if has_value and value not in BOOLEANS:
                raise Diagnostic(f"--{name} takes no value other than true or false, but got '{value}'")
            if not has_value or BOOLEANS[value]:
                switches.add("help" if name == "h" else name)
        elif name not in VALUED:
            known = commas(f"--{flag}" for flag in (*PASSES, *SWITCHES, *VALUED)).replace("--o,", "-o,")
            raise Diagnostic(f"unknown flag '{word}'; the flags are: {known}")
        elif not (value := value if has_value else next(rest, "")):
            raise Diagnostic(f"{word} needs a value")
        elif name == "o":
            output = value
        elif name == "bug":
            rules |= bug_rules(value)
        else:
            passes.append(f"--pass-pipeline={value}")
    if len(files) > 1:
        raise Diagnostic(f"expected one input file, but got: {commas(files)}")
    return Flags(files[0] if files else "-", output, switches, passes, parse_pipeline(passes), rules)


def bug_rules(name: str) -> Rules:
    from irkit.bugs import BUGS

    if name not in BUGS:
        raise Diagnostic(f"unknown bug '{name}'; the bugs are: {commas(BUGS)}")
    return BUGS[name].rules


def help_text() -> str:
    from irkit.bugs import BUGS
    from irkit.passes import PASSES

    lines = [
        "usage: irkit-opt [FLAGS] [FILE]",
        "",
        "Reads MLIR from FILE or standard input, runs passes, and prints it.",
    ]
    lines += ["", "Passes, run in the order given:"]
    for name, entry in PASSES.items():
        run, options = entry.run, entry.options
        lines += [f'  --{name}="OPTION ..."' if options else f"  --{name}", f"      {run.__doc__}"]
        for key, values in options.items():
            lines.append(f"        {key}" if "true" in values else f"        {key}={'|'.join(values)}")
    lines += ["", "Flags, with one dash or two:"]
    lines += [f"  {f'--{name}={what}'.replace('--o=', '-o '):30}{text}" for name, (what, text) in VALUED.items()]
    lines += [f"  --{name:28}{text}" for name, text in SWITCHES.items()]
    return "\n".join([*lines, "", f"Bugs: {commas(BUGS)}"])
