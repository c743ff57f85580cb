//! Where variables live. Each name has one slot, which always holds its innermost binding; a scope
//! keeps the bindings that it hides, and puts them back when it ends.

use super::measure::Measure;
use super::{Attributes, Value, VarId, known};
use aish_sys::process::Strings;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Variable {
    pub value: Value,
    pub attributes: Attributes,
    /// For `OPTIND`: how far `getopts` is into the argument that it names. Any change resets it.
    pub(crate) cursor: u16,
    /// How many scopes deep it was bound; 0 for a global.
    depth: u32,
}

impl Variable {
    /// Whether `declare -p` knows it.
    pub fn exists(&self) -> bool {
        !self.value.is_unset() || self.attributes != Attributes::NONE
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    Function,
    /// The assignments before a command's name.
    Temporary,
    /// The same, when the command is a function.
    Call,
    /// A subshell that runs without a fork. Outer variables are copied into it when written.
    Isolated,
}

struct Scope {
    kind: ScopeKind,
    /// Where its bindings start in `hidden`.
    start: usize,
    outer_floor: u32,
}

pub struct Variables {
    slots: Vec<Variable>,
    names: Vec<Rc<[u8]>>,
    ids: FxHashMap<Rc<[u8]>, VarId>,
    scopes: Vec<Scope>,
    hidden: Vec<(VarId, Variable)>,
    /// The depth of the innermost isolated scope. Bindings outside it may not be written.
    floor: u32,
    /// Every name that may be exported, so that building the environment skips the others.
    pub(super) exported: Vec<VarId>,
    pub(super) environment: Option<Rc<Strings>>,
    /// Entries of the inherited environment that are not variables, to be passed on as they are.
    pub(super) foreign: Vec<Vec<u8>>,
    pub(super) measures: FxHashMap<VarId, Measure>,
}

impl Default for Variables {
    fn default() -> Self {
        const ROOM: usize = 200;
        let mut variables = Variables {
            slots: Vec::with_capacity(ROOM),
            names: Vec::with_capacity(ROOM),
            ids: FxHashMap::with_capacity_and_hasher(ROOM, Default::default()),
            scopes: Vec::new(),
            hidden: Vec::new(),
            floor: 0,
            exported: Vec::new(),
            environment: None,
            foreign: Vec::new(),
            measures: FxHashMap::default(),
        };
        for name in known::NAMES.as_bytes().split(|&byte| byte == b' ') {
            variables.intern(name);
        }
        variables.edit_cache(VarId::NOWHERE).attributes = Attributes::READONLY;
        variables
    }
}

impl std::ops::Index<VarId> for Variables {
    type Output = Variable;

    #[inline]
    fn index(&self, id: VarId) -> &Variable {
        &self.slots[id.0 as usize]
    }
}

impl Variables {
    pub fn intern(&mut self, name: &[u8]) -> VarId {
        self.find(name).unwrap_or_else(|| {
            let (id, name) = (VarId(self.slots.len() as u32), Rc::<[u8]>::from(name));
            self.slots.push(Variable::default());
            self.names.push(name.clone());
            self.ids.insert(name, id);
            id
        })
    }

    pub fn find(&self, name: &[u8]) -> Option<VarId> {
        self.ids.get(name).copied()
    }

    pub fn name(&self, id: VarId) -> &Rc<[u8]> {
        &self.names[id.0 as usize]
    }

    /// Every variable that exists and whose name starts with `prefix`, in the order of their names.
    pub fn sorted(&self, prefix: &[u8]) -> Vec<VarId> {
        let wanted = |&id: &VarId| {
            self[id].exists() && id != VarId::NOWHERE && self.name(id).starts_with(prefix)
        };
        let mut ids: Vec<_> = (0..self.slots.len() as u32).map(VarId).filter(wanted).collect();
        ids.sort_by_key(|&id| self.name(id));
        ids
    }

    /// The value, if storing into it is all that an assignment has to do. `tolerated` names the
    /// attributes that the caller has allowed for.
    #[inline]
    pub(crate) fn plain_mut(&mut self, id: VarId, tolerated: Attributes) -> Option<&mut Value> {
        let variable = &mut self.slots[id.0 as usize];
        let special = variable.attributes.without(tolerated | Attributes::DECLARED);
        (special == Attributes::NONE && variable.depth >= self.floor && !id.is_watched())
            .then_some(&mut variable.value)
    }

    /// The variable, for any change. The caller checks that it is not read-only, and calls
    /// `Shell::variable_changed` afterwards.
    pub(crate) fn edit(&mut self, id: VarId) -> &mut Variable {
        if self[id].depth < self.floor {
            self.bind(id, self.floor, self[id].clone());
        }
        self.note_change(id);
        let variable = &mut self.slots[id.0 as usize];
        variable.attributes.remove(Attributes::MEASURED);
        variable.cursor = 0;
        variable
    }

    /// The variable, for a change that no script can observe.
    pub(super) fn edit_cache(&mut self, id: VarId) -> &mut Variable {
        &mut self.slots[id.0 as usize]
    }

    #[inline]
    fn note_change(&mut self, id: VarId) {
        if self[id].attributes.has(Attributes::EXPORTED) {
            self.environment = None;
        }
    }

    /// The bindings of a name, from the innermost outward.
    pub(super) fn bindings(&self, id: VarId) -> impl Iterator<Item = &Variable> {
        let outer = self.hidden.iter().rev().filter(move |entry| entry.0 == id);
        std::iter::once(&self[id]).chain(outer.map(|entry| &entry.1))
    }

    #[inline]
    pub(crate) fn push_scope(&mut self, kind: ScopeKind) {
        self.scopes.push(Scope { kind, start: self.hidden.len(), outer_floor: self.floor });
        if kind == ScopeKind::Isolated {
            self.floor = self.scopes.len() as u32;
        }
    }

    /// Puts back one binding that the innermost scope hid, and says whose. When none is left, ends
    /// the scope.
    #[inline]
    pub(super) fn unwind_scope(&mut self) -> Option<VarId> {
        if self.hidden.len() == self.scopes.last()?.start {
            self.floor = self.scopes.pop()?.outer_floor;
            return None;
        }
        let (id, variable) = self.hidden.pop()?;
        self.put(id, variable);
        Some(id)
    }

    #[inline]
    fn put(&mut self, id: VarId, variable: Variable) -> Variable {
        self.note_change(id);
        let mut old = std::mem::replace(&mut self.slots[id.0 as usize], variable);
        old.attributes.remove(Attributes::MEASURED);
        self.note_change(id);
        old
    }

    /// Hides the current binding behind a new one in the scope at `depth`.
    #[inline]
    fn bind(&mut self, id: VarId, depth: u32, variable: Variable) {
        let old = self.put(id, Variable { depth, ..variable });
        let inner = &mut self.scopes[depth as usize..];
        match inner.first() {
            None => self.hidden.push((id, old)),
            Some(next) => self.hidden.insert(next.start, (id, old)),
        }
        inner.iter_mut().for_each(|scope| scope.start += 1);
    }

    /// Drops the innermost binding of a variable that is not global, and uncovers the next.
    pub(crate) fn unbind(&mut self, id: VarId) -> Option<Variable> {
        let position = self.hidden.iter().rposition(|entry| entry.0 == id)?;
        let (_, outer) = self.hidden.remove(position);
        let dropped = self.put(id, outer);
        self.scopes[dropped.depth as usize..].iter_mut().for_each(|scope| scope.start -= 1);
        Some(dropped)
    }

    /// The depth of the running function's scope.
    #[inline]
    fn function_depth(&self) -> Option<u32> {
        self.scopes
            .iter()
            .rposition(|scope| scope.kind == ScopeKind::Function)
            .map(|at| at as u32 + 1)
    }

    pub fn in_function(&self) -> bool {
        self.function_depth().is_some()
    }

    /// Whether the running function has declared it.
    pub fn is_local(&self, id: VarId) -> bool {
        self.function_depth() == Some(self[id].depth)
    }

    /// The kind of scope that holds the innermost binding; `None` for a global.
    pub fn scope_of(&self, id: VarId) -> Option<ScopeKind> {
        Some(self.scopes[(self[id].depth as usize).checked_sub(1)?].kind)
    }

    /// Gives it a binding in the running function, if it has none there. A new one is unset
    /// unless `inherit` is true or it hides an assignment before a command's name.
    #[inline]
    pub(crate) fn make_local(&mut self, id: VarId, inherit: bool) {
        let Some(depth) = self.function_depth() else { return };
        let outer = &self[id];
        if outer.depth >= depth {
            return;
        }
        let scope = self.scope_of(id);
        let mut local = if inherit || matches!(scope, Some(ScopeKind::Temporary | ScopeKind::Call))
        {
            outer.clone()
        } else {
            Variable {
                attributes: outer.attributes.only(Attributes::EXPORTED),
                ..Variable::default()
            }
        };
        local.attributes = local.attributes.without(Attributes::MEASURED) | Attributes::DECLARED;
        // An assignment made for this very call becomes the local.
        if scope == Some(ScopeKind::Call) && outer.depth + 1 == depth {
            self.unbind(id);
        }
        self.bind(id, depth, local);
    }

    /// Gives it an unset binding in the innermost scope, if it has none there.
    pub(crate) fn make_temporary(&mut self, id: VarId) {
        let depth = self.scopes.len() as u32;
        if self[id].depth != depth {
            self.bind(id, depth, Variable::default());
        }
    }

    /// Lets a temporary binding outlive its command, in place of the one that it hides.
    pub(crate) fn keep_temporary(&mut self, id: VarId) {
        if matches!(self.scope_of(id), Some(ScopeKind::Temporary | ScopeKind::Call))
            && self[id].depth > self.floor
            && let Some(temporary) = self.unbind(id)
        {
            let variable = self.edit(id);
            variable.value = temporary.value;
            variable.attributes.add(temporary.attributes.without(Attributes::MEASURED));
            self.note_change(id);
        }
    }

    /// Exchanges the innermost binding with the global one. A second call undoes the first.
    pub(crate) fn swap_with_global(&mut self, id: VarId) {
        if let Some(position) = self.hidden.iter().position(|entry| entry.0 == id) {
            let global = std::mem::take(&mut self.hidden[position].1);
            self.hidden[position].1 = self.put(id, global);
        }
    }

    /// In a forked child, nothing needs to be undone any more.
    pub(crate) fn end_isolation(&mut self) {
        self.floor = 0;
    }
}
