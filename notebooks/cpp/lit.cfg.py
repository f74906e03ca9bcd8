"""Tells lit which files here are tests, and what the words in their RUN lines mean."""
# ruff: noqa: F821  (lit defines `config` and `lit_config`.)

import os

import lit.formats

config.name = "move-cast"
config.suffixes = [".mlir"]
config.excludes = [".build"]
config.test_format = lit.formats.ShTest()
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.test_source_root, ".build")
config.environment["PATH"] = os.pathsep.join([lit_config.params["tools"], os.environ["PATH"]])
config.substitutions.append(("%plugin", f'"{config.test_exec_root}/MoveCast.so"'))
