//! The page of one module.

use std::collections::{BTreeSet, HashMap};

use rok_hir::{DefId, DefKind, Name, adt_data, impl_data};
use rok_syntax::ast::{self, ItemKind};

use crate::code::{Declarations, is_public, resolve};
use crate::html::{self, escape, link, row};
use crate::impls::{built_in_anchor, owner, public_members};
use crate::places::{Page, Places, keyword};
use crate::{FRONT_PAGE, comments, macros, markdown};

const SECTIONS: [(&str, &[DefKind]); 4] = [
    ("Types", &[DefKind::Adt, DefKind::Alias]),
    ("Traits", &[DefKind::Trait]),
    ("Functions", &[DefKind::Function]),
    ("Constants and statics", &[DefKind::Const, DefKind::Static]),
];

const FEW_MEMBERS: usize = 12;

/// An item's path, its kind, its address and its summary, as `search.js` reads them.
pub type SearchEntry = [String; 4];

pub fn render(places: &Places, page: &Page, search: &mut Vec<SearchEntry>) -> String {
    let mut writer =
        Writer { places, page, search, main: String::new(), sidebar: String::new(), anchors: HashMap::new() };
    writer.module();
    html::document(&page.path, &page.root(), &writer.sidebar, &writer.main)
}

struct Writer<'a> {
    places: &'a Places<'a>,
    page: &'a Page,
    search: &'a mut Vec<SearchEntry>,
    main: String,
    sidebar: String,
    /// How often each has been used.
    anchors: HashMap<String, usize>,
}

/// An item, or a member of one.
#[derive(Clone)]
struct Entry {
    /// Within the module.
    path: String,
    anchor: String,
}

impl Entry {
    fn member(&self, name: &str) -> Self {
        Self { path: format!("{}::{name}", self.path), anchor: format!("{}.{name}", self.anchor) }
    }
}

impl Writer<'_> {
    fn module(&mut self) {
        let (places, page, db) = (self.places, self.page, self.places.db);
        let docs = comments::of_def(db, page.module);
        let address = format!("{}/{FRONT_PAGE}", page.folder);
        self.search.push([page.path.clone(), "mod".into(), address, markdown::summary(&docs)]);
        self.main += &format!("<h1>{}</h1>\n{}", self.title(page), self.docs(page.module, &docs));
        let of_kinds = |kinds: &[DefKind]| -> Vec<(Name, DefId)> {
            page.items.iter().copied().filter(|(_, def)| kinds.contains(&def.kind(db))).collect()
        };
        self.list("Modules", &of_kinds(&[DefKind::Module]));
        self.list("Re-exports", &page.reexports);
        for (title, kinds) in SECTIONS {
            for (index, (name, def)) in of_kinds(kinds).into_iter().enumerate() {
                self.heading_if(index == 0, title);
                self.item(def, &Entry { path: name.to_string(), anchor: places.homes[&def].anchor.clone() });
            }
        }
        if page.parent.is_none() {
            self.macros();
        }
        let built_in =
            places.impls.built_in.iter().filter(|((on, _), _)| places.pages[*on].module == page.module);
        for (index, ((_, name), impls)) in built_in.enumerate() {
            self.heading_if(index == 0, "Methods of built-in types");
            let entry = Entry { path: name.clone(), anchor: built_in_anchor(name) };
            self.open_item("type", &entry, "");
            self.index(impls, &entry);
            impls.iter().for_each(|def| self.inherent_impl(*def, &entry));
            self.main += "</section>\n";
        }
    }

    fn macros(&mut self) {
        for (index, it) in macros::within(self.places.db, self.page.module).into_iter().enumerate() {
            self.heading_if(index == 0, "Macros");
            self.open_item("macro", &Entry { anchor: format!("macro.{}", it.name), path: it.name }, &it.docs);
            let (usage, docs) = (escape(&it.usage), self.docs(it.module, &it.docs));
            self.main += &format!("<pre class=\"signature\">{usage}</pre>\n{docs}</section>\n");
        }
    }

    /// The module's path, with a link to each module around it.
    fn title(&self, page: &Page) -> String {
        let (outer, name) = match page.parent {
            Some(parent) => (self.title(&self.places.pages[parent]) + "::", page.path.rsplit("::").next()),
            None => (String::new(), None),
        };
        outer + &self.linked(page.module, name.unwrap_or(&page.path))
    }

    fn linked(&self, def: DefId, text: &str) -> String {
        let href = self.places.href(self.page, def).filter(|_| def != self.page.module);
        href.map_or_else(|| escape(text), |href| link(&href, text))
    }

    fn heading_if(&mut self, is_first: bool, title: &str) {
        if is_first {
            self.main += &format!("<h2>{title}</h2>\n");
            self.sidebar += &format!("<p>{title}</p>\n");
        }
    }

    /// Items that are described elsewhere.
    fn list(&mut self, title: &str, items: &[(Name, DefId)]) {
        self.heading_if(!items.is_empty(), title);
        let mut rows = String::new();
        for &(name, def) in items {
            let summary = escape(&markdown::summary(&comments::of_def(self.places.db, def)));
            rows += &match self.places.href(self.page, def) {
                Some(href) => row(&href, name.as_str(), &summary),
                None => format!("<dt>{}</dt><dd>{summary}</dd>\n", escape(name.as_str())),
            };
            self.sidebar.extend(self.places.href(self.page, def).map(|href| link(&href, name.as_str())));
        }
        self.main.extend((!rows.is_empty()).then(|| format!("<dl>\n{rows}</dl>\n")));
    }

    /// Enters it in the search index, and gives an id that nothing else on the page has.
    fn register(&mut self, kind: &str, entry: &Entry, docs: &str) -> String {
        let uses = self.anchors.entry(entry.anchor.clone()).or_default();
        *uses += 1;
        let id = if *uses == 1 { entry.anchor.clone() } else { format!("{}-{uses}", entry.anchor) };
        let Page { path, folder, .. } = self.page;
        let address = format!("{folder}/{FRONT_PAGE}#{id}");
        self.search.push([format!("{path}::{}", entry.path), kind.into(), address, markdown::summary(docs)]);
        id
    }

    fn open_item(&mut self, kind: &str, entry: &Entry, docs: &str) {
        let id = self.register(kind, entry, docs);
        let own_link = link(&format!("#{id}"), &entry.path);
        self.main += &format!("<section class=\"item\" id=\"{}\">\n<h3>{own_link}</h3>\n", escape(&id));
        self.sidebar += &own_link;
    }

    fn item(&mut self, def: DefId, entry: &Entry) {
        let (places, db) = (self.places, self.places.db);
        let (declarations, docs) = (Declarations::of(places, self.page, def), comments::of_def(db, def));
        self.open_item(keyword(db, def), entry, &docs);
        self.main +=
            &format!("<pre class=\"signature\">{}</pre>\n{}", declarations.header(), self.notes(def, &docs));
        self.index(&[places.impls.of(def), &[def]].concat(), entry);
        self.fields(def, &declarations, entry);
        public_members(db, def)
            .into_iter()
            .for_each(|(name, member)| self.member(member, &entry.member(name.as_str())));
        let (inherent, of_traits): (Vec<DefId>, Vec<DefId>) =
            places.impls.of(def).iter().partition(|it| impl_data(db, **it).of_trait.is_none());
        inherent.into_iter().for_each(|it| self.inherent_impl(it, entry));
        self.trait_impls(def, &of_traits);
        self.main += "</section>\n";
    }

    /// The names of the members, where there are too many to see at once.
    fn index(&mut self, owners: &[DefId], entry: &Entry) {
        let names = self.member_names(owners);
        if names.len() > FEW_MEMBERS {
            let items = names
                .iter()
                .map(|name| format!("<li>{}</li>", link(&format!("#{}", entry.member(name).anchor), name)));
            self.main += &format!("<ul class=\"members\">{}</ul>\n", items.collect::<String>());
        }
    }

    /// Those of the traits and the inherent impls among `owners`.
    fn member_names(&self, owners: &[DefId]) -> BTreeSet<&'static str> {
        let db = self.places.db;
        let own =
            owners.iter().filter(|it| it.kind(db) != DefKind::Impl || impl_data(db, **it).of_trait.is_none());
        own.flat_map(|it| public_members(db, *it)).map(|(name, _)| name.as_str()).collect()
    }

    /// The public fields of a struct, or the variants of an enum.
    fn fields(&mut self, def: DefId, declarations: &Declarations, entry: &Entry) {
        let parts: Vec<_> = match &declarations.item.kind {
            ItemKind::Enum(it) => {
                it.variants.iter().map(|it| ("variant", &it.name, it.span, &it.attributes)).collect()
            }
            ItemKind::Struct(it) | ItemKind::Union(it) => {
                let ast::Fields::Named(fields) = &it.fields else { return };
                let public = fields.iter().filter(|field| is_public(field));
                public.filter_map(|it| Some(("field", it.name.as_ref()?, it.span, &it.attributes))).collect()
            }
            _ => return,
        };
        for (kind, name, span, attributes) in parts {
            let docs = comments::text(attributes);
            let id = self.register(kind, &entry.member(&name.text), &docs);
            self.main += &member_html(&id, &declarations.part(span.range()), &self.docs(def, &docs));
        }
    }

    fn member(&mut self, def: DefId, entry: &Entry) {
        let db = self.places.db;
        let docs = comments::of_def(db, def);
        let id = self.register(keyword(db, def), entry, &docs);
        let declarations = Declarations::of(self.places, self.page, def);
        let is_in_trait = def.parent(db).is_some_and(|parent| parent.kind(db) == DefKind::Trait);
        let is_provided =
            is_in_trait && matches!(&declarations.item.kind, ItemKind::Function(it) if it.body.is_some());
        let signature = declarations.header() + if is_provided { " { .. }" } else { "" };
        self.main += &member_html(&id, &signature, &self.notes(def, &docs));
    }

    fn inherent_impl(&mut self, def: DefId, entry: &Entry) {
        let members = public_members(self.places.db, def);
        if !members.is_empty() {
            self.main += &self.impl_header(def);
        }
        members.into_iter().for_each(|(name, member)| self.member(member, &entry.member(name.as_str())));
    }

    fn impl_header(&self, def: DefId) -> String {
        let header = Declarations::of(self.places, self.page, def).header();
        format!(
            "<pre class=\"impl\">{header}</pre>\n{}",
            self.docs(def, &comments::of_def(self.places.db, def))
        )
    }

    fn trait_impls(&mut self, def: DefId, impls: &[DefId]) {
        let db = self.places.db;
        let derives = if def.kind(db) == DefKind::Adt { &adt_data(db, def).derives[..] } else { &[] };
        let derived: Vec<_> = derives.iter().map(|(it, _)| self.linked(*it, it.name(db).as_str())).collect();
        if !derived.is_empty() {
            self.main += &format!("<pre class=\"impl\">#[derive({})]</pre>\n", derived.join(", "));
        }
        let mut list = String::new();
        for &it in impls {
            list += &self.impl_header(it);
            // The trait describes the rest.
            for (_, member) in public_members(db, it) {
                let docs = comments::of_def(db, member);
                if member.kind(db) == DefKind::Alias || !docs.trim().is_empty() {
                    let signature = Declarations::of(self.places, self.page, member).header();
                    list += &format!(
                        "<div class=\"member\"><pre>{signature}</pre>{}</div>\n",
                        self.docs(member, &docs)
                    );
                }
            }
        }
        if !impls.is_empty() {
            let title = if def.kind(db) == DefKind::Trait { "Implementors" } else { "Trait implementations" };
            self.main +=
                &format!("<details><summary>{title} ({})</summary>\n{list}</details>\n", impls.len());
        }
    }

    /// Its doc comment, after a warning if it is deprecated.
    fn notes(&self, def: DefId, docs: &str) -> String {
        let deprecation = def.attributes(self.places.db).deprecated;
        let warning = deprecation
            .map(|why| format!("<p class=\"deprecated\">Deprecated. {}</p>\n", escape(why.as_str())));
        warning.unwrap_or_default() + &self.docs(def, docs)
    }

    fn docs(&self, def: DefId, text: &str) -> String {
        markdown::to_html(text, &|written| self.href_in_docs(def, written))
    }

    /// A link in the doc comment of `def` may name an item, a member of one, or a member of its own type.
    fn href_in_docs(&self, def: DefId, written: &str) -> Option<String> {
        let (places, db) = (self.places, self.places.db);
        let path: Vec<_> = written.trim_matches('`').trim_end_matches("()").split("::").collect();
        let (last, leading) = path.split_last()?;
        let own_type = || {
            def.ancestors(db).take(2).find_map(|it| match it.kind(db) {
                DefKind::Adt | DefKind::Trait => Some(it),
                DefKind::Impl => owner(db, it),
                _ => None,
            })
        };
        let member = || {
            let ty =
                if matches!(leading, [] | ["Self"]) { own_type()? } else { resolve(places, def, leading)? };
            Some(format!("{}.{last}", places.href(self.page, ty)?)).filter(|_| self.has_member(ty, last))
        };
        resolve(places, def, &path).and_then(|item| places.href(self.page, item)).or_else(member)
    }

    fn has_member(&self, ty: DefId, name: &str) -> bool {
        let db = self.places.db;
        self.member_names(&[self.places.impls.of(ty), &[ty]].concat()).contains(name)
            || match &rok_hir::exports::syntax(db, ty).0.kind {
                ItemKind::Enum(it) => it.variants.iter().any(|variant| variant.name.text == name),
                ItemKind::Struct(ast::Struct { fields: ast::Fields::Named(fields), .. }) => fields
                    .iter()
                    .any(|it| is_public(it) && it.name.as_ref().is_some_and(|it| it.text == name)),
                _ => false,
            }
    }
}

fn member_html(id: &str, signature: &str, docs: &str) -> String {
    format!("<div class=\"member\" id=\"{}\"><pre>{signature}</pre>\n{docs}</div>\n", escape(id))
}
