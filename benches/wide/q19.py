RULES = [("Brand#12", "SM", 1, 5), ("Brand#23", "MED", 10, 10), ("Brand#34", "LG", 20, 15)]
TESTS = " OR ".join(
    f"(p_brand = '{brand}' AND p_container LIKE '{size}%' AND l_quantity BETWEEN {least} AND {least + 10}"
    f" AND p_size <= {largest})"
    for brand, size, least, largest in RULES
)
SQL = f"""SELECT sum(l_price * (1 - l_discount)) FROM lineitem JOIN part ON l_part = p_id
WHERE l_how = 'DELIVER IN PERSON' AND l_mode IN ('AIR', 'REG AIR') AND ({TESTS})"""
