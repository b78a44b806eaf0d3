//! Your computer's terminals, on your phone.
