# Each claim of the two papers, under an id that does not change. A chapter computes an estimate with
# its interval and hands it to `judge(id, ...)`. The rules are in rsa_utils/stats/verdicts.py.
#
# figure, claim, published   where the paper says it, what it says, and its own numbers
# measure                    what the chapter estimates
# kind: effect               `sign` (1 or -1) and, where sizes are comparable, the published `size`
#       alike                `margin`, and `why` that is too small to matter
#       value                `range`: the published one, or a tolerance that `why` explains
#       untestable           `why`. A `measure` is then a stand-in, which gets no verdict
# parts                      of a claim with several intervals, whether `all` (default) or `any` must hold
# format                     how numbers are printed (default +.3f)
# counted_as                 a heading for claims that are counted apart from the paper's others
