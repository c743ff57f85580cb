//! Starting without Rust's runtime, which ignores SIGPIPE and reopens closed standard descriptors.
//! A shell must hand both on as it found them.

use std::ffi::{CStr, c_char};

/// Defines the C `main` of a `#![no_main]` program. The function is given the arguments and the
/// environment, and returns the exit status. `threaded` keeps the system's allocator.
#[macro_export]
macro_rules! entry {
    ($main:path) => {
        #[global_allocator]
        static ALLOCATOR: $crate::allocator::Allocator = $crate::allocator::Allocator;

        $crate::entry!($main, threaded);
    };
    ($main:path, threaded) => {
        #[allow(unsafe_code)]
        mod c_entry {
            type Strings = *const *const std::ffi::c_char;

            #[unsafe(no_mangle)]
            unsafe extern "C" fn main(_: i32, arguments: Strings, environment: Strings) -> i32 {
                use super::*;
                // SAFETY: the C library passes two such arrays.
                unsafe {
                    $main($crate::entry::strings(arguments), $crate::entry::strings(environment))
                }
            }
        }
    };
}

/// # Safety
/// `array` must be a null-terminated array of C strings that last as long as the process.
pub unsafe fn strings(array: *const *const c_char) -> Vec<&'static [u8]> {
    let pointers = (0..).map(|index| unsafe { *array.add(index) });
    pointers
        .take_while(|text| !text.is_null())
        .map(|text| unsafe { CStr::from_ptr(text) }.to_bytes())
        .collect()
}
