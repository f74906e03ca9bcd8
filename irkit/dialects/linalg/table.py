"""The other named ops, a row each. `named.maps_of` reads a formula, and `bodies.build_body` follows a recipe."""

from irkit import ir
from irkit.dialects.linalg.bodies import ARITHMETIC, Recipe
from irkit.dialects.linalg.named import MatmulOp, TableOp

CONTRACTIONS = {
    "dot": "k: k, k ->",
    "matvec": "mk: mk, k -> m",
    "vecmat": "nk: k, kn -> n",
    "batch_matvec": "bmk: bmk, bk -> bm",
    "batch_vecmat": "bnk: bk, bkn -> bn",
    "mmt4d": "MNKmnk: MKmk, NKnk -> MNmn",
    "batch_mmt4d": "bMNKmnk: bMKmk, bNKnk -> bMNmn",
    "conv_1d": "wk: w+k, k -> w",
    "conv_2d": "hwjk: h+j w+k, jk -> hw",
    "conv_3d": "dhwijk: d+i h+j w+k, ijk -> dhw",
}
WITH_OWN_MAPS = {
    "batch_matmul": "bmnk: bmk, bkn -> bmn",
    "batch_reduce_matmul": "bmnk: bmk, bkn -> mn",
    "contract": ":",  # It has no usual maps.
}
CONVOLUTIONS = {
    "conv_1d_nwc_wcf": "nwfkc: n w+k c, kcf -> nwf",
    "conv_1d_ncw_fcw": "nfwck: nc w+k, fck -> nfw",
    "conv_2d_nhwc_hwcf": "nhwfjkc: n h+j w+k c, jkcf -> nhwf",
    "conv_2d_nhwc_fhwc": "nhwfjkc: n h+j w+k c, fjkc -> nhwf",
    "conv_2d_nchw_fchw": "nfhwcjk: nc h+j w+k, fcjk -> nfhw",
    "conv_2d_ngchw_fgchw": "ngfhwcjk: ngc h+j w+k, fgcjk -> ngfhw",
    "conv_2d_ngchw_gfchw": "ngfhwcjk: ngc h+j w+k, gfcjk -> ngfhw",
    "conv_2d_nhwgc_gfhwc": "nhwgfjkc: n h+j w+k gc, gfjkc -> nhwgf",
    "conv_3d_ndhwc_dhwcf": "ndhwfijkc: n d+i h+j w+k c, ijkcf -> ndhwf",
    "conv_3d_ncdhw_fcdhw": "nfdhwcijk: nc d+i h+j w+k, fcijk -> nfdhw",
    "depthwise_conv_1d_nwc_wc": "nwck: n w+k c, kc -> nwc",
    "depthwise_conv_1d_ncw_cw": "nwck: nc w+k, ck -> ncw",
    "depthwise_conv_1d_nwc_wcm": "nwcmk: n w+k c, kcm -> nwcm",
    "depthwise_conv_2d_nhwc_hwc": "nhwcjk: n h+j w+k c, jkc -> nhwc",
    "depthwise_conv_2d_nchw_chw": "nhwcjk: nc h+j w+k, cjk -> nchw",
    "depthwise_conv_2d_nhwc_hwcm": "nhwcmjk: n h+j w+k c, jkcm -> nhwcm",
    "depthwise_conv_3d_ndhwc_dhwc": "ndhwijkc: n d+i h+j w+k c, ijkc -> ndhwc",
    "depthwise_conv_3d_ncdhw_cdhw": "ndhwijkc: nc d+i h+j w+k, cijk -> ncdhw",
    "depthwise_conv_3d_ndhwc_dhwcm": "ndhwmijkc: n d+i h+j w+k c, ijkcm -> ndhwcm",
}
POOLINGS = {  # The second input gives only the shape of the window.
    "nwc": ("nwck: n w+k c, k -> nwc", "sum max min max_unsigned min_unsigned"),
    "ncw": ("ncwk: nc w+k, k -> ncw", "sum max"),
    "nhwc": ("nhwcjk: n h+j w+k c, jk -> nhwc", "sum max min max_unsigned min_unsigned"),
    "nchw": ("nchwjk: nc h+j w+k, jk -> nchw", "sum max"),
    "ndhwc": ("ndhwcijk: n d+i h+j w+k c, ijk -> ndhwc", "sum max min"),
}
WINDOWED = ("strides", "dilations", ir.SEGMENTS)
LONG_NAMES = {"max": "max_signed", "min": "min_signed", "sum": "add"}

FAMILIES = (CONTRACTIONS, (ir.SEGMENTS,)), (WITH_OWN_MAPS, MatmulOp.inherent), (CONVOLUTIONS, WINDOWED)
for formulas, inherent in FAMILIES:
    for name, formula in formulas.items():
        TableOp.define(f"linalg.{name}", formula=formula, recipe=MatmulOp.recipe, inherent=inherent)

for layout, (formula, names) in POOLINGS.items():
    for name in names.split():
        recipe = Recipe(accumulate=LONG_NAMES.get(name, name), unsigned=name.endswith("unsigned"))
        TableOp.define(f"linalg.pooling_{layout}_{name}", formula=formula, recipe=recipe, inherent=WINDOWED)

for name in ("max", "min", *(name for name in ARITHMETIC if not name.startswith(("max", "min")))):
    TableOp.define(f"linalg.{name}", recipe=Recipe(LONG_NAMES.get(name, name), converts=False))
