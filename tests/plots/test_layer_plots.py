import pandas as pd

from rsa_utils.plots.layer_scores import plot_layer_scores


def test_marks_follow_the_table_and_a_hostile_name_stays_text():
    name = r"<b>$\frac{x_1$</b>"
    layers = pd.DataFrame(
        {"network": name, "steps": [2, 5, 9], "raw": 0.1, "fitted": [0.1, 0.2, 0.4]}
        | {"sd: raw": 0.01, "sd: fitted": 0.01}
        | {"better": [False, True, True], "at ceiling": [False, False, True]}
    )
    figure = plot_layer_scores(layers, ("raw", "fitted"), (0.4, 0.5))
    figure.draw_without_rendering()  # would raise if the name were read as mathematics
    (panel,) = figure.axes
    drawn = {line.get_label(): list(line.get_xdata()) for line in panel.lines}
    assert panel.get_title() == name
    assert drawn["fitted significantly above raw"] == [5, 9]
    assert drawn["not significantly below the ceiling"] == [9]
