# It fills a box of this size, centred on its origin. A cylinder lies along z.

string kind      # "box", "cylinder", "sphere" or "mesh"
float64[3] size
string mesh      # a binary STL file in metres, on the controller's machine
float64[3] scale [1.0, 1.0, 1.0]  # which stretches that to the size
