# Switch an output as the tool passes the end of a move, with no loss of speed.

string signal     # an output's name in the cell; or if that is empty:
uint8 line
bool value
float64 distance  # along the path from that end; negative is before it
float64 time      # seconds from there; negative is before it
