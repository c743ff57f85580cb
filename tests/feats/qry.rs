use crate::place::{Place, feat};

const ORDERS: &str = "Order,Unit Price,Qty,zip,Buyer\n\
    1,0.10,3,01234,\"Ames, Jo\"\n2,0.20,4,20095,\n3,10,2,01234,\"Bo \"\"B\"\"\nLee\"\n";

fn qry(query: &str, input: impl AsRef<[u8]>) -> String {
    feat(&["qry", query], input).success()
}

#[test]
fn numbers_are_numbers_and_codes_and_text_stay_as_they_are() {
    for (query, rows) in [
        ("SELECT order_ FROM stdin ORDER BY unit_price DESC LIMIT 1", "3\n"),
        ("SELECT SUM(unit_price) FROM stdin WHERE qty > 2", "0.3\n"),
        ("SELECT qty / 2 FROM stdin", "1.5\n2\n1\n"),
        ("SELECT zip, COUNT(*) FROM stdin GROUP BY zip", "01234\t2\n20095\t1\n"),
        ("SELECT qty FROM stdin WHERE buyer = 'ames, jo' OR buyer IS NULL", "3\n4\n"),
        ("SELECT buyer FROM stdin WHERE order_ = '3'", "Bo \"B\"\\nLee\n"),
    ] {
        assert_eq!(qry(query, ORDERS), rows, "{query}");
    }
    assert_eq!(qry("SELECT id FROM stdin", "id\n9007199254740993\n"), "9007199254740993\n");
    assert_eq!(qry("SELECT n FROM stdin", "n\n0.1234567890123456789\n"), "0.123456789012346\n");
}

#[test]
fn numbers_are_read_as_people_save_them() {
    for (saved, values) in [
        ("n,x\n\"$1,200.50\",a\n-$3,a\n$-4,a\n", "real 1200.5|real -3.0|real -4.0"),
        ("n;x\n1.200,50 €;a\n-3 €;a\n", "real 1200.5|real -3.0"),
        ("n;x\n1,250;a\n", "real 1.25"),
        ("n;x\n1,250.5;a\n2;a\n", "real 1250.5|real 2.0"),
        ("n\tx\n1,250\ta\n", "real 1250.0"),
        ("n\tx\n1,25\ta\n", "real 1.25"),
        ("n\nNA\n12.5%\n#N/A\n", "null |real 12.5|null "),
        ("n\nNA\nEU\n", "text NA|text EU"),
        ("n\nNA\n", "text NA"),
        ("n\n$5\n€5\n", "text $5|text €5"),
        ("n,x\n\"1,2\",a\n", "text 1,2"),
        ("n;x\n192.168.100.200;a\n", "text 192.168.100.200"),
        ("n\n007\nNA\n", "text 007|text NA"),
    ] {
        let query = "SELECT group_concat(typeof(n) || ' ' || ifnull(n, ''), '|') FROM stdin";
        assert_eq!(qry(query, saved), format!("{values}\n"), "{saved}");
    }
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let utf16 = "\u{feff}a\tb\r\n1\tx,y\r\n2\t\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    for saved in [
        b"a,b\n1,\"x,y\"\n2,".to_vec(),
        b"\xef\xbb\xbfA;B\r\n\r\n1;x,y\r\n2;\r\n\r\n".to_vec(),
        b"a\tb\n1\tx,y\n2\t\n".to_vec(),
        utf16.collect(),
        br#"[{"a": 1, "b": "x,y"}, {"a": 2, "b": null}]"#.to_vec(),
        b"{\"a\": 2}\n\n{\"b\": \"x,y\", \"a\": 1}\n".to_vec(),
    ] {
        assert_eq!(
            qry("SELECT a + 1, b, b IS NULL FROM stdin ORDER BY a", saved),
            "2\tx,y\t0\n3\t\t1\n"
        );
    }
    assert_eq!(qry("SELECT a FROM stdin", "a\tb\n\"big\" one\t1\n"), "\"big\" one\n");
}

#[test]
fn files_are_described_and_joined_by_their_names() {
    let place = Place::new();
    place.write("My Orders.csv", ORDERS);
    place.write("2025.tsv", "zip\tzip\tzip_2\n01234\tNorth\tx\n");
    let query = "SELECT zip_2 AS area, SUM(qty) AS qty FROM my_orders JOIN _2025 USING (zip)";
    let joined = place.feat(&["qry", "-H", query, "My Orders.csv", "2025.tsv"], "");
    assert_eq!(joined.success(), "area\tqty\nNorth\t5\n");
    assert_eq!(
        place.feat(&["qry", "-c", "My Orders.csv"], "").success(),
        "CREATE TABLE my_orders (\n  order_ REAL, -- like 1\n  unit_price REAL, -- like 0.10\n  \
         qty REAL, -- like 3\n  zip TEXT, -- '01234', '20095'\n  \
         buyer TEXT, -- 'Ames, Jo', 'Bo \"B\"\\nLee', NULL\n);\n"
    );
}

#[test]
fn a_fault_is_named_and_no_query_writes() {
    let place = Place::new();
    for (query, input, fault) in [
        ("SELECT colour FROM stdin", ORDERS, "qry: no such column: colour"),
        ("SELECT 1", "a,b\n1,2\n3\n", "line: 3"),
        ("SELECT 1", "{\"a\": 1}\n{\"a\": }\n", "line 2"),
        ("SELECT 1", "[1]", "row 1 is no object"),
        ("SELECT 1", "", "stdin: it has no columns"),
        ("SELECT 1; SELECT 2", ORDERS, "Multiple statements"),
        ("DELETE FROM stdin RETURNING qty", ORDERS, "must be a SELECT"),
        ("ATTACH 'made' AS other", ORDERS, "must be a SELECT"),
        ("VACUUM INTO 'made'", ORDERS, "must be a SELECT"),
    ] {
        place.feat(&["qry", query], input).fails_with(1, fault);
    }
    assert!(!place.path("made").exists());
    feat(&["qry"], "").fails_with(2, "a query is needed");
}
