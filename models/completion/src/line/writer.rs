//! The choices at each step of a line, with the facts that the token ranker weighs.
//!
//! A step chooses a mark or a class of value. After a class, the next step chooses the value.

use phog_semantic::{Module, World};
use phog_syntax::{ParseError, Parser, Symbol, Token};

use super::{
    Line,
    contexts::CONTEXTS,
    draft::Draft,
    precedents::{self, Precedents},
};
use crate::{
    Hole, Project,
    counts::{Distribution, UNSEEN},
    rank::{self, Candidate, Fact, ItemKind, Match, amount, fact_list, log_scale},
    table::Table,
};

/// Each word takes a parse and a ranking.
const MOST_WORDS: usize = 5;
const WORDS_OFFERED: usize = 6;
const LEAST_SHARE: f32 = 0.02;
/// Other files are searched if they have one of the last few names, the nearest first, up to so many tokens for each.
const NAMES_FOLLOWED: usize = 3;
const TOKENS_PER_NAME: usize = 24_000;
const MOST_TOKENS: usize = 110_000;
/// Of the open file, on either side of the cursor.
const FILE_REACH: usize = 20_000;

fact_list! {
    TokenFact {
        /// Stands for every token that is not offered.
        IsOther,
        ChoosesWord, ChoosesLiteral, HasPrefix, AfterDot, AfterCallable, AfterData, InBracket, ArgumentsLeft, ArgumentsDone,
        HasSemicolons, IsNext, BestWordProbability,
        IsWord, IsString, IsNumber, IsNewline, IsSemicolon, IsComma, IsDot, IsCall, IsCloser, IsAssignment,
        WordProbability, WordLogProbability, WordIsCallable,
        ByTokens, ByTokensLog, ByTokensOrder, ByShape, ByShapeLog, ByShapeOrder, ByOwner, ByOwnerLog, ByOwnerOrder,
        FileShare, FileLogShare, FileLikeness, FilePlaces, FileBestLikeness, FileBestPlaces,
        WorkspaceShare, WorkspaceLogShare, WorkspaceLikeness, WorkspacePlaces, WorkspaceBestLikeness, WorkspaceBestPlaces,
    }
}

/// How the word before the cursor is taken.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    InWord,
    /// As finished, for a menu item that the suggestion is to extend. Nothing after the cursor is then replaced.
    AfterWord,
}

pub struct Choice {
    /// `None` for any other.
    pub token: Option<Token>,
    pub facts: [f32; TokenFact::COUNT],
}

pub struct Writer<'w> {
    project: Project<'w>,
    module: &'w Module,
    parser: Parser,
    draft: Draft<'w>,
    /// The other files that are searched for precedents.
    neighbours: Vec<&'w Module>,
    wants_word: bool,
    words_asked: usize,
    /// What the ranker said at the last word, and which of them was written.
    words: Vec<Candidate>,
    last_word: Option<Candidate>,
    /// The depth of the call whose function is known, and the number of its parameters, on the scale of a fact.
    callee: Option<(usize, f32)>,
}

impl<'w> Writer<'w> {
    /// `module` has the tree of `hole`. `None` where no line is suggested.
    pub fn new(
        project: Project<'w>,
        module: &'w Module,
        parser: Parser,
        text: &'w str,
        hole: &Hole,
        start: Start,
    ) -> Option<Self> {
        let (word, cursor) = (hole.typed.start as usize, hole.typed.end as usize);
        let draft = Draft::new(
            text,
            if start == Start::InWord { word } else { cursor },
            cursor,
            start == Start::InWord,
        )?;
        let names = draft.progress.tokens.iter().rev().take(12).filter(|token| token.is_value());
        let names: Vec<Token> = names.take(NAMES_FOLLOWED).copied().collect();
        let wants_word = !draft.typed().is_empty();
        let mut writer = Writer {
            project,
            module,
            parser,
            draft,
            neighbours: Vec::new(),
            wants_word,
            words_asked: 0,
            words: Vec::new(),
            last_word: None,
            callee: None,
        };
        names.into_iter().for_each(|name| writer.follow(name));
        Some(writer)
    }

    /// Empty once the line has taken all the time that it may.
    pub fn choices(&mut self, table: &Table) -> Result<Vec<Choice>, ParseError> {
        use TokenFact::*;
        if self.wants_word && !self.ask_for_words()? {
            return Ok(Vec::new());
        }
        let progress = &self.draft.progress;
        let wants_value = self.wants_word || progress.is_in_literal();
        let precedents = self.precedents(wants_value);
        let contexts = progress.contexts();
        let shipped = contexts.each_ref().map(|context| Distribution::new(table, context));

        let mut tokens: Vec<Token> = precedents
            .iter()
            .flatten()
            .filter_map(|&(token, facts)| token.filter(|_| facts[0] >= LEAST_SHARE))
            .collect();
        if self.wants_word {
            tokens.retain(|&token| self.word(token).is_some());
            tokens.extend(self.words.iter().take(WORDS_OFFERED).map(|word| Token(word.label.0)));
        } else if wants_value {
            tokens
                .retain(|token| !Symbol(token.0).as_str().is_empty() || *token == Token::value(""));
        } else {
            tokens.extend(
                shipped
                    .iter()
                    .flat_map(|marks| marks.likely(LEAST_SHARE))
                    .map(|(mark, _)| Token(mark.0)),
            );
            tokens.retain(|&token| self.draft.allows(token));
        }
        tokens.sort_unstable();
        tokens.dedup();

        let shared = self.shared_facts();
        let describe = |token: Option<Token>| {
            let mut facts = shared;
            for (first, found) in [FileShare, WorkspaceShare].into_iter().zip(&precedents) {
                let own = found.iter().find(|(other, _)| *other == token || other.is_none());
                facts[first as usize..][..precedents::FACTS]
                    .copy_from_slice(&own.map_or([0.0; _], |&(_, facts)| facts));
            }
            match token {
                None => facts[IsOther as usize] = 1.0,
                Some(token) if wants_value => self.describe_word(token, &mut facts),
                Some(token) => self.describe_mark(token, &shipped, &mut facts),
            }
            Choice { token, facts }
        };
        Ok(tokens.into_iter().map(Some).chain([None]).map(describe).collect())
    }

    /// Takes one of the choices. False where that ends the suggestion.
    pub fn push(&mut self, token: Token) -> bool {
        if token == Token::WORD {
            self.wants_word = true;
            return true;
        }
        let word = self.word(token).filter(|_| self.wants_word).cloned();
        let text = match &word {
            Some(word) => word.text.to_owned(),
            None if token.is_value() => Symbol(token.0).as_str().to_owned(),
            None => token.spelling(),
        };
        let depth = self.draft.progress.open.len();
        if let Some(callee) = self.last_word.as_ref().filter(|_| token == Token::mark('(')) {
            self.callee = Some((depth + 1, callee.facts[Fact::ParameterCount]))
                .filter(|&(_, count)| count > 0.0);
        }
        if word.is_some() {
            self.follow(token);
        }
        (self.wants_word, self.last_word) = (false, word);
        self.draft.push(token, &text)
    }

    /// Whether the next choice is that of a word.
    pub fn wants_word(&self) -> bool {
        self.wants_word
    }

    pub fn line(&self, probability: f32) -> Option<Line> {
        self.draft.line(probability).filter(|_| !self.wants_word)
    }

    fn ask_for_words(&mut self) -> Result<bool, ParseError> {
        self.words_asked += 1;
        if self.words_asked > MOST_WORDS {
            return Ok(false);
        }
        let (text, cursor) = self.draft.text_for_word();
        let Some(hole) = Hole::at(&mut self.parser, &text, cursor)? else { return Ok(false) };
        let changed = self.module.with_tree(hole.tree.clone());
        let module = if self.draft.is_empty() && hole.tree == *self.module.tree() {
            self.module
        } else {
            &changed
        };
        self.words = rank::rank(self.project.model, &self.project.query(module, &hole, &text));
        self.words.retain(|word| word.matching == Match::Exact);
        Ok(true)
    }

    fn word(&self, token: Token) -> Option<&Candidate> {
        self.words.iter().find(|word| word.label.0 == token.0)
    }

    /// Adds the nearest files that have the name.
    fn follow(&mut self, name: Token) {
        let size =
            |modules: &[&Module]| modules.iter().map(|module| module.tokens().len()).sum::<usize>();
        let mut room = TOKENS_PER_NAME.min(MOST_TOKENS.saturating_sub(size(&self.neighbours)));
        let world = World { workspace: self.project.workspace, current: self.module };
        for module in world.files_mentioning(Symbol(name.0)).take(48) {
            let is_new = !self.neighbours.iter().any(|known| std::ptr::eq(*known, module));
            if let Some(left) = room.checked_sub(module.tokens().len()).filter(|_| is_new) {
                room = left;
                self.neighbours.push(module);
            }
        }
    }

    /// Those of the open file, and those of its neighbours.
    fn precedents(&self, wants_value: bool) -> [Vec<(Option<Token>, [f32; precedents::FACTS])>; 2] {
        let (past, later) = (&self.draft.progress.tokens, &self.draft.later);
        let (mut file, mut workspace) = (Precedents::default(), Precedents::default());
        file.search(&past[past.len().saturating_sub(FILE_REACH)..], past, wants_value);
        file.search(&later[..later.len().min(FILE_REACH)], past, wants_value);
        self.neighbours
            .iter()
            .for_each(|module| workspace.search(module.tokens(), past, wants_value));
        [file, workspace].map(|precedents| precedents.facts().collect())
    }

    fn shared_facts(&self) -> [f32; TokenFact::COUNT] {
        use TokenFact::*;
        let progress = &self.draft.progress;
        let arguments = progress.open.last().map_or(0, |&(_, commas)| commas as usize + 1);
        let parameters =
            self.callee.filter(|&(depth, _)| depth == progress.open.len()).map(|(_, count)| count);
        let mut facts = [0.0; TokenFact::COUNT];
        for (fact, holds) in [
            (ChoosesWord, self.wants_word),
            (ChoosesLiteral, progress.is_in_literal()),
            (HasPrefix, !self.draft.typed().is_empty()),
            (AfterDot, progress.back(1) == Token::mark('.')),
            (AfterCallable, self.last_word.as_ref().is_some_and(is_callable)),
            (AfterData, self.last_word.as_ref().is_some_and(|word| !is_callable(word))),
            (InBracket, progress.is_open_on_line()),
            (ArgumentsLeft, parameters.is_some_and(|count| count > amount(arguments))),
            (ArgumentsDone, parameters.is_some_and(|count| count <= amount(arguments))),
            (HasSemicolons, self.draft.has_semicolons),
        ] {
            facts[fact as usize] = holds.into();
        }
        facts[BestWordProbability as usize] =
            self.words.first().filter(|_| self.wants_word).map_or(0.0, |word| word.probability);
        facts
    }

    fn describe_word(&self, token: Token, facts: &mut [f32]) {
        if let Some(word) = self.word(token).filter(|_| self.wants_word) {
            facts[TokenFact::WordProbability as usize..][..3].copy_from_slice(&[
                word.probability,
                log_scale(word.probability),
                is_callable(word).into(),
            ]);
        }
    }

    fn describe_mark(&self, token: Token, shipped: &[Distribution; CONTEXTS], facts: &mut [f32]) {
        use TokenFact::*;
        let marks = [
            (IsWord, 'w'),
            (IsString, '"'),
            (IsNumber, '0'),
            (IsNewline, '\n'),
            (IsSemicolon, ';'),
            (IsComma, ','),
            (IsDot, '.'),
            (IsCall, '('),
            (IsAssignment, '='),
        ];
        marks
            .into_iter()
            .for_each(|(fact, mark)| facts[fact as usize] = (token == Token::mark(mark)).into());
        facts[IsCloser as usize] = token.is_closer().into();
        facts[IsNext as usize] = self.draft.is_next(token).into();
        for (marks, facts) in shipped.iter().zip(facts[ByTokens as usize..].chunks_mut(3)) {
            let (probability, order) = marks.probability(Symbol(token.0), UNSEEN);
            facts.copy_from_slice(&[probability, log_scale(probability), order as f32 / 3.0]);
        }
    }
}

fn is_callable(word: &Candidate) -> bool {
    matches!(word.kind, ItemKind::Method | ItemKind::Function)
}
