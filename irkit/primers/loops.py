"""The question of lesson 13 about what a loop carries."""

from irkit.judge.exercise.question import Option, Question

ONE_TYPE = Question(
    "`%any`, `%left`, `%best` and `%last` all have the type `tensor<?xi32>`, and `%any` has 4 elements. What does "
    "the verifier guarantee about the size of `%last`?",
    (
        Option(
            "It is 4: the types are equal, so the sizes are",
            "Two `?` need not be the same number, and one `?` need not be the same number twice.",
        ),
        Option(
            "It is at most 4: a loop cannot grow what it carries",
            "This loop does not. But a body may yield any tensor of the type, however long.",
        ),
        Option(
            "Nothing",
            "The type must be true on every trip, and `?` is true of any size. That is why this loop needs it.",
            is_right=True,
        ),
    ),
)
