"""Finding inputs on which a function is defined."""
