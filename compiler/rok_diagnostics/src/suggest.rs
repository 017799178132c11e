//! "Did you mean" suggestions.

/// Comparing two names takes the product of their lengths.
const LONGEST_NAME: usize = 128;

/// The candidate closest to `written`, if one is close enough to be a likely slip.
pub fn nearest_name<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if written.len() > LONGEST_NAME {
        return None;
    }
    let length = written.chars().count();
    let allowed = (length / 3).max(1);
    let lowered = written.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| *candidate != written && candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&lowered, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}
