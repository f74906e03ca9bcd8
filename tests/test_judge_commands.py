"""`irkit check`."""

import pytest

from irkit.bugs import BUGS
from irkit.cli.main import main
from irkit.ir import Rules, print_ir
from irkit.passes import run_passes

BUG = BUGS["wrong-unit-dim"]
RIGHT, WRONG = (print_ir(run_passes(BUG.example, BUG.flags, rules)) for rules in (Rules(), BUG.rules))


@pytest.mark.parametrize(
    ("after", "status", "said"),
    [
        (RIGHT.encode(), 0, "No difference on"),
        (RIGHT.replace("\n", "\r\n").encode("utf-8-sig"), 0, "No difference"),
        (WRONG.encode(), 1, "The result after"),
        (RIGHT.replace("[1, 0, 0]", "[9, 0, 0]").encode(), 1, "Law 2"),
        (RIGHT.replace("return", '"my.op"() : () -> ()\nreturn').encode(), 3, "cannot run 'my.op'"),
        (b"func.func @f(", 2, "after.mlir:1:"),
        (RIGHT.encode("utf-16"), 2, "UTF-16"),
        (b"ML\xefR\x01", 2, "bytecode"),
        (b"// -----\n\n", 2, "holds no program"),
        (b'"llvm.func"() ({}) {sym_name = "other"} : () -> ()', 3, "cannot run 'llvm.func'"),
        (None, 2, "after.mlir"),
    ],
)
def test_check(tmp_path, capsys, after, status, said):
    (tmp_path / "before.mlir").write_text(BUG.example)
    if after is not None:
        (tmp_path / "after.mlir").write_bytes(after)
    assert main(["check", str(tmp_path / "before.mlir"), str(tmp_path / "after.mlir")]) == status
    captured = capsys.readouterr()
    assert said in (captured.err if status == 2 else captured.out)
