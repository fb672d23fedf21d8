//! Why an operation or a call failed.

use crate::Error;
use std::fmt;

/// A result whose error the user can be shown.
pub type Result<T> = std::result::Result<T, Error>;

impl Eq for Error {}

impl Error {
    /// Returns an error with no code.
    pub fn new(message: impl fmt::Display) -> Self {
        Error { message: message.to_string(), ..Default::default() }
    }

    /// Adds the remedy.
    pub fn fix(self, remedy: impl fmt::Display) -> Self {
        Error { remedy: remedy.to_string(), ..self }
    }

    /// Puts a place before the message.
    pub fn within(self, place: &str) -> Self {
        Error { message: format!("{place}: {}", self.message), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Error { message, ..Default::default() }
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Error::new(message)
    }
}
