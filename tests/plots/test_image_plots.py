import numpy as np

from rsa_utils.plots.images import plot_montage


def test_montage_keeps_order_shape_and_titles():
    red = np.full((10, 10, 3), (255, 0, 0), np.uint8)
    wide_black, grey = np.zeros((5, 20), np.uint8), np.full((8, 8), 90, np.uint8)
    (axes,) = plot_montage([red, wide_black, grey], columns=2).axes
    sheet = axes.images[0].get_array()
    tile = len(sheet) // 2
    centres = sheet[tile // 2 :: tile, tile // 2 :: tile].reshape(4, 3)
    assert centres.tolist() == [[255, 0, 0], [0, 0, 0], [90, 90, 90], [255, 255, 255]]
    assert sheet[5, tile + tile // 2].tolist() == [255, 255, 255]
    (axes,) = plot_montage([red], titles=["$x_1$"]).axes
    assert [(text.get_text(), text.get_parse_math()) for text in axes.texts] == [("$x_1$", False)]
