"""For `12_bug_reshape_regroup`."""

from irkit.judge.exercise.question import Option, Question

GAPS = Question(
    "`%left` is the first three columns of a 3x4 grid. NumPy will flatten such a view. What does MLIR do?",
    (
        Option(
            "It makes a view of nine elements, with stride 1",
            "That view would read slots 0 to 8. The elements of `%left` are in slots 0, 1, 2, then 4, 5, 6, then 8, 9, "
            "10, and no one stride visits just those.",
        ),
        Option(
            "It copies the elements, as NumPy does",
            "NumPy does copy here, and does not tell you. But a `memref` reshape is always a view: a write through it "
            "must reach the old buffer.",
        ),
        Option(
            "The verifier refuses the op",
            "The rows have gaps between them, so no one stride walks through all nine. If you want a copy, you must "
            "write one.",
            is_right=True,
        ),
    ),
    """\
%flat = memref.collapse_shape %left [[0, 1]]
    : memref<3x3xf32, strided<[4, 1]>> into memref<9xf32, strided<[1]>>""",
)
