//! Lists directories without the `fstat` and the allocations of `opendir`.

use crate::{Errno, Result, fd};
use std::ffi::CStr;
use std::mem::{MaybeUninit, offset_of};

/// Calls `visit` with the name and the `DT_*` type of each entry, `.` and `..` included.
pub fn list(path: &[u8], mut visit: impl FnMut(&[u8], u8)) -> Result<()> {
    let directory = fd::open(path, libc::O_RDONLY | libc::O_DIRECTORY | libc::O_CLOEXEC)?;
    let mut buffer = [MaybeUninit::<u8>::uninit(); 32 * 1024];
    let result = loop {
        // SAFETY: the buffer has the length that is passed.
        let count = unsafe {
            libc::syscall(libc::SYS_getdents64, directory, buffer.as_mut_ptr(), buffer.len())
        };
        let count = match Errno::result(count) {
            Ok(count @ 1..) => count as usize,
            end => break end.map(drop),
        };
        let mut offset = 0;
        while offset < count {
            // SAFETY: the kernel wrote a whole record here, whose name is NUL-terminated.
            unsafe {
                let record = buffer.as_ptr().add(offset).cast::<u8>();
                let name = CStr::from_ptr(record.add(offset_of!(libc::dirent64, d_name)).cast());
                visit(name.to_bytes(), *record.add(offset_of!(libc::dirent64, d_type)));
                offset +=
                    record.add(offset_of!(libc::dirent64, d_reclen)).cast::<u16>().read_unaligned()
                        as usize;
            }
        }
    };
    fd::close(directory);
    result
}
