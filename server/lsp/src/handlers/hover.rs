//! `textDocument/hover`

use ls_types::{Hover, HoverContents, HoverParams, MarkupKind, TextDocumentPositionParams};
use phog_ide::{Evidence, HoverType, PlaceKind, Tier, Verdict};
use tower_lsp_server::jsonrpc::Result;

use crate::{
    markdown::{Markup, percent},
    server::Server,
    uri,
};

pub async fn handle(server: &Server, params: HoverParams) -> Result<Option<Hover>> {
    let TextDocumentPositionParams { text_document, position } =
        params.text_document_position_params;
    let formats = server
        .session()
        .capabilities
        .text_document
        .as_ref()
        .and_then(|text| text.hover.as_ref()?.content_format.as_ref());
    let mut markup =
        Markup::new(formats.is_some_and(|formats| formats.contains(&MarkupKind::Markdown)));
    let settings = server.settings();
    let hover = server.compute(server.documents.get(&text_document.uri), move |job| {
        let hover = job.snapshot.hover(job.document.offset(position), settings.hints.tier)?;
        // TypeScript's hover already has what is written.
        let Some(hover) = hover
            .filter(|hover| !(settings.is_beside && matches!(hover.ty, HoverType::Written(_))))
        else {
            return Ok(None);
        };
        describe(&hover, &mut markup);
        Ok(Some(Hover {
            contents: HoverContents::Markup(markup.finish()),
            range: Some(job.document.range(hover.range)),
        }))
    });
    hover.await
}

fn describe(hover: &phog_ide::Hover, markup: &mut Markup) {
    let subject = if hover.place == PlaceKind::Return {
        format!("{}(…)", hover.name)
    } else {
        hover.name.to_owned()
    };
    match &hover.ty {
        HoverType::Written(ty) => markup.block("typescript", &format!("{subject}: {ty}")),
        HoverType::Predicted {
            verdict: verdict @ Verdict::Answer { tier, confidence, .. },
            evidence,
        } => {
            markup.block("typescript", &(subject + &verdict.label().unwrap_or_default()));
            let caveat =
                if *tier == Tier::Likely { " It is a guess that may rest on names." } else { "" };
            markup.paragraph(&format!(
                "phog: {}, {} confidence.{caveat}",
                tier.name(),
                percent(*confidence)
            ));
            let lines: Vec<_> = evidence.iter().map(|evidence| cite(evidence, markup)).collect();
            markup.list("Evidence:", lines);
        }
        HoverType::Predicted { verdict: Verdict::Abstention { candidates }, .. } => {
            let line = |(name, probability): &(Option<String>, f32)| {
                format!(
                    "{}: {}",
                    name.as_ref().map_or("some other type".into(), |name| markup.code(name)),
                    percent(*probability)
                )
            };
            let lines: Vec<_> = candidates.iter().map(line).collect();
            markup.paragraph(&format!("phog abstains on {}.", markup.code(&subject)));
            markup.list("No type that it can name reached the threshold:", lines);
        }
    }
}

fn cite(Evidence { relation, path, line, code }: &Evidence, markup: &Markup) -> String {
    let place = markup.link(
        &format!("{}:{line}", path.rsplit('/').next().unwrap_or(path)),
        uri::link(path, *line),
    );
    code.as_ref().map_or_else(
        || format!("{relation} at {place}"),
        |code| format!("{relation} {} at {place}", markup.code(code)),
    )
}
