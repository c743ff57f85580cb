//! `/dev/tcp` and `/dev/udp`, against sockets of the test's own.

use crate::run;
use std::net::{TcpListener, UdpSocket};

#[test]
fn a_host_is_reached_with_the_resolver_or_without() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let [tcp, udp] = [listener.local_addr(), socket.local_addr()].map(|at| at.unwrap().port());
    // Only the system's resolver knows the short form, and it needs no /etc/hosts.
    let ran = run(&format!("echo a >/dev/tcp/127.1/{tcp} && echo b >/dev/udp/127.0.0.1/{udp}"));
    assert_eq!(ran.status, Some(0), "{}", ran.errors);
    assert_eq!(std::io::read_to_string(listener.accept().unwrap().0).unwrap(), "a\n");
    let mut datagram = [0; 2];
    socket.recv(&mut datagram).unwrap();
    assert_eq!(&datagram, b"b\n");
}
