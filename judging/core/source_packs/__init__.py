"""The sources that statements are checked against: packing, reading and searching them."""
