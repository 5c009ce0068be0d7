//! From `User-Agent` strings to the documents on the hosts that they name (Sections 3 and 9.1).
