//! The methods that the compiler writes for tuples, sums and derives.

use crate::typed::Body;
use crate::{Db, Instance};

pub(crate) fn structural_body(_db: &dyn Db, _instance: Instance) -> Option<Body> {
    None
}
