//! The C library's locales, as values: the process itself always stays in the C locale.

use nix::NixPath;
use std::cmp::Ordering;
use std::ffi::CStr;
use std::ptr::null_mut;

pub struct Locale(libc::locale_t);

impl Locale {
    /// Loads each `(LC_*_MASK, name)`. A category whose locale is not installed stays C, and
    /// `None` means that all do.
    pub fn load(categories: &[(libc::c_int, &[u8])]) -> Option<Locale> {
        let mut handle = null_mut();
        // An empty name would make libc read the process's environment, which may be stale.
        for (mask, name) in categories.iter().filter(|(_, name)| !name.is_empty()) {
            // SAFETY: the base is null or live. It is consumed only when the call succeeds.
            let new =
                name.with_nix_path(|name| unsafe { libc::newlocale(*mask, name.as_ptr(), handle) });
            handle = new.ok().filter(|new| !new.is_null()).unwrap_or(handle);
        }
        (!handle.is_null()).then(|| Locale(handle))
    }

    /// Runs `work` with this as the locale of the C library's functions.
    pub fn apply<T>(locale: Option<&Locale>, work: impl FnOnce() -> T) -> T {
        struct Restore(libc::locale_t);
        impl Drop for Restore {
            fn drop(&mut self) {
                // SAFETY: it is the locale that was in use before, which outlives this scope.
                unsafe { libc::uselocale(self.0) };
            }
        }
        // SAFETY: the handle is live, and out of use again before the borrow ends.
        let _restore = locale.map(|locale| Restore(unsafe { libc::uselocale(locale.0) }));
        work()
    }

    pub fn is_utf8(&self) -> bool {
        // SAFETY: the handle is live, and so is the string that belongs to it.
        unsafe { CStr::from_ptr(libc::nl_langinfo_l(libc::CODESET, self.0)) == c"UTF-8" }
    }

    /// The number with its digits in groups, as `%'u` gives it.
    pub fn grouped(&self, number: u64) -> Vec<u8> {
        let mut text = [0u8; 128];
        // SAFETY: the argument suits the format, and the buffer has the length that is passed.
        Locale::apply(Some(self), || unsafe {
            libc::snprintf(text.as_mut_ptr().cast(), text.len(), c"%'llu".as_ptr(), number)
        });
        text.into_iter().take_while(|&byte| byte != 0).collect()
    }

    /// `strcoll`. Text after a NUL is ignored.
    pub fn collate(&self, left: &[u8], right: &[u8]) -> Ordering {
        let both = [left, b"\0", right, b"\0"].concat();
        let (left, right) = both.split_at(left.len() + 1);
        // SAFETY: both strings are NUL-terminated.
        Locale::apply(Some(self), || unsafe {
            libc::strcoll(left.as_ptr().cast(), right.as_ptr().cast())
        })
        .cmp(&0)
    }
}

impl Drop for Locale {
    fn drop(&mut self) {
        // SAFETY: the handle is live and not in use.
        unsafe { libc::freelocale(self.0) };
    }
}
