//! The frame of every page, and small pieces of HTML.

pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    // Writing to a string cannot fail.
    _ = pulldown_cmark_escape::escape_html(&mut escaped, text);
    escaped
}

/// `text` is plain.
pub fn link(href: &str, text: &str) -> String {
    format!("<a href=\"{}\">{}</a>", escape(href), escape(text))
}

/// A linked name in a `<dl>`, and its description, which is HTML.
pub fn row(href: &str, name: &str, description: &str) -> String {
    format!("<dt>{}</dt><dd>{description}</dd>\n", link(href, name))
}

/// `root` leads from the page to the top of the site. `sidebar` and `main` are HTML.
pub fn document(title: &str, root: &str, sidebar: &str, main: &str) -> String {
    let title = escape(title);
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="stylesheet" href="{root}style.css">
<script defer src="{root}search-index.js"></script>
<script defer src="{root}search.js"></script>
</head>
<body data-root="{root}">
<header>
<a href="{root}index.html">All packages</a>
<input id="search" type="search" placeholder="Search (press /)" aria-label="Search" autocomplete="off" spellcheck="false">
</header>
<nav>{sidebar}</nav>
<main>
<div id="results" aria-live="polite" hidden></div>
<div id="content">
{main}
</div>
</main>
</body>
</html>
"#
    )
}
