use crate::place::Place;

#[test]
fn each_file_is_described_by_its_content() {
    let place = Place::new();
    place.write("notes.txt", "BM is no bitmap\r\nlast");
    place.write("sub/picture.dat", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    place.write("sub/two\nlines", [0, 1, 2]);
    place.write("tool", "#!/bin/sh\n");
    std::os::unix::fs::symlink(".", place.path("loop")).unwrap();
    let expected = "21\t2\ttxt\ttext/plain\tnotes.txt\n\
                    16\t-\tdat\timage/png\tsub/picture.dat\n\
                    3\t-\t-\tapplication/octet-stream\tsub/two\\nlines\n\
                    10\t1\t-\ttext/x-shellscript\ttool\n";
    assert_eq!(place.pipeline("mkfifo pipe && \"$FEATS\" snf").success(), expected);
}

#[test]
fn a_missing_path_is_reported_and_the_rest_described() {
    let place = Place::new();
    place.write("empty", "");
    let ran = place.feat(&["snf", "gone", "empty"], "");
    ran.fails_with(1, "snf: gone: No such file");
    assert_eq!(ran.out, "0\t0\t-\ttext/plain\tempty\n");
}
