//! Changing variables, with everything that their attributes imply.

use super::{Attributes, Key, Place, Scalar, Selector, Value, VarId, split_subscript};
use crate::{Flow, Opt, Shell, Unwind};
use aish_syntax::ast::LetterCase;
use bstr::ByteSlice;

/// One member of `name=(...)`, expanded.
#[derive(Clone)]
pub struct ArrayItem {
    pub key: Option<Vec<u8>>,
    pub append: bool,
    pub value: Scalar,
}

impl ArrayItem {
    pub fn unkeyed(value: Scalar) -> Self {
        ArrayItem { key: None, append: false, value }
    }
}

impl Shell {
    /// The value, if an assignment has nothing to do but store into it.
    #[inline]
    pub(crate) fn plain_mut(&mut self, id: VarId, tolerated: Attributes) -> Option<&mut Value> {
        if self.option(Opt::AllExport) { None } else { self.variables.plain_mut(id, tolerated) }
    }

    /// Does `name=value`.
    #[inline]
    pub fn set(&mut self, id: VarId, value: Scalar) -> Flow<()> {
        let is_integer = matches!(value, Scalar::Integer(_));
        match self.plain_mut(id, if is_integer { Attributes::INTEGER } else { Attributes::NONE }) {
            Some(Value::Scalar(scalar)) => *scalar = value,
            Some(unset @ Value::Unset) => *unset = Value::Scalar(value),
            _ => return self.assign_to_name(id, value, false),
        }
        Ok(())
    }

    pub(crate) fn assign_to_name(&mut self, id: VarId, value: Scalar, append: bool) -> Flow<()> {
        let place = self.resolve(id)?;
        self.assign(&place, value, append)
    }

    /// Does `place=value`, or `place+=value`.
    pub fn assign(&mut self, place: &Place, value: Scalar, append: bool) -> Flow<()> {
        let id = place.id;
        let (value, append) = match self.plain_mut(id, Attributes::NONE) {
            Some(stored) => {
                let stored = store(stored, &place.selector, value, append);
                return stored.ok_or_else(|| self.bad_subscript(place));
            }
            None => self.converted(place, value, append)?,
        };
        let measure = self.measure_after_append(place, &value, append);
        let variable = self.variables.edit(id);
        variable.attributes.remove(Attributes::UNASSIGNED);
        store(&mut variable.value, &place.selector, value, append)
            .ok_or_else(|| self.bad_subscript(place))?;
        self.keep_measure(id, measure);
        self.assigned(id);
        Ok(())
    }

    /// What to store once the attributes have had their say, and whether still to append it.
    fn converted(&mut self, place: &Place, value: Scalar, append: bool) -> Flow<(Scalar, bool)> {
        self.check_writable(place.id)?;
        let attributes = self.variables[place.id].attributes;
        if attributes.has(Attributes::NAMEREF)
            && !append
            && split_subscript(&value.text()).is_none()
        {
            return Err(self.invalid_name(&value.text()));
        }
        if attributes.has(Attributes::INTEGER) {
            let old = if append { self.scalar_at(place).cloned() } else { None };
            let old = old.map_or(Ok(0), |old| self.evaluate_scalar(&old))?;
            return Ok((old.wrapping_add(self.evaluate_scalar(&value)?).into(), false));
        }
        if attributes.has(Attributes::LOWERCASE | Attributes::UPPERCASE) {
            let to = if attributes.has(Attributes::LOWERCASE) {
                LetterCase::Lower
            } else {
                LetterCase::Upper
            };
            let mut changed = Vec::new();
            self.locale.change_case(&mut changed, &value.text(), to);
            return Ok((changed.into(), append));
        }
        Ok((value, append))
    }

    fn assigned(&mut self, id: VarId) {
        if self.option(Opt::AllExport) {
            self.add_attributes(id, Attributes::EXPORTED);
        }
        if self.variables[id].attributes.has(Attributes::DYNAMIC) {
            self.dynamic_assigned(id);
        }
        self.check_locale(id);
        self.variable_changed(id);
    }

    pub(crate) fn check_writable(&mut self, id: VarId) -> Flow<()> {
        if self.variables[id].attributes.has(Attributes::READONLY) {
            return Err(self.variable_error(id, "readonly variable"));
        }
        Ok(())
    }

    #[cold]
    pub(crate) fn variable_error(&mut self, id: VarId, problem: &str) -> Unwind {
        let name = self.variables.name(id).clone();
        self.error(format_args!("{}: {problem}", name.as_bstr()))
    }

    #[cold]
    pub(crate) fn bad_subscript(&mut self, place: &Place) -> Unwind {
        let label = self.place_label(place);
        self.error(format_args!("{}: bad array subscript", label.as_bstr()))
    }

    /// Does `name=(...)`, or `name+=(...)`.
    pub fn assign_array(
        &mut self,
        id: VarId,
        items: impl IntoIterator<Item = ArrayItem>,
        append: bool,
    ) -> Flow<()> {
        let id = self.resolve_array(id)?;
        self.check_writable(id)?;
        let variable = self.variables.edit(id);
        variable.attributes.remove(Attributes::UNASSIGNED | Attributes::NAMEREF);
        let associative = variable.value.is_associative();
        if !append {
            variable.value =
                if associative { Value::Associative(Box::default()) } else { Value::Unset };
        }
        variable.value.make_indexed();
        let result = if associative {
            self.fill_associative(id, items)
        } else {
            self.fill_indexed(id, items)
        };
        self.assigned(id);
        result
    }

    fn fill_indexed(&mut self, id: VarId, items: impl IntoIterator<Item = ArrayItem>) -> Flow<()> {
        let mut next = self.variables[id].value.next_index();
        for ArrayItem { key, append, value } in items {
            if let Some(key) = key {
                let index = self.evaluate_text(&key)?;
                let Some(index) = self.variables[id].value.absolute_index(index) else {
                    let _ = self
                        .bad_subscript(&Place { id, selector: Selector::One(Key::Index(index)) });
                    continue;
                };
                next = index;
            }
            match self.plain_mut(id, Attributes::NONE) {
                Some(Value::Indexed(array)) if !append => *array.entry(next) = value,
                _ => self.assign(
                    &Place { id, selector: Selector::One(Key::Index(next)) },
                    value,
                    append,
                )?,
            }
            next = next.saturating_add(1);
        }
        Ok(())
    }

    /// The items are all `[key]=value`, or else keys and values in turn.
    fn fill_associative(
        &mut self,
        id: VarId,
        items: impl IntoIterator<Item = ArrayItem>,
    ) -> Flow<()> {
        let mut items = items.into_iter().peekable();
        let keyed = items.peek().is_some_and(|item| item.key.is_some());
        while let Some(item) = items.next() {
            let (key, value) = match item.key {
                Some(key) => (key, item.value),
                None if keyed => {
                    let problem = format!(
                        "{}: must use subscript when assigning associative array",
                        item.value.text().as_bstr()
                    );
                    let _ = self.variable_error(id, &problem);
                    continue;
                }
                None => {
                    (item.value.into_text(), items.next().map_or(Scalar::EMPTY, |next| next.value))
                }
            };
            self.assign(
                &Place { id, selector: Selector::One(Key::Name(key)) },
                value,
                item.append,
            )?;
        }
        Ok(())
    }

    /// Stores a value of the shell's own making, whatever the variable's attributes.
    pub(crate) fn force(&mut self, id: VarId, value: Value) {
        self.variables.edit(id).value = value;
        self.variable_changed(id);
    }

    pub fn add_attributes(&mut self, id: VarId, attributes: Attributes) {
        self.variables.edit(id).attributes.add(attributes);
        if attributes.has(Attributes::EXPORTED) {
            self.variables.note_export(id);
        }
    }

    pub fn unset(&mut self, place: &Place) -> Flow<()> {
        let id = place.id;
        if self.variables[id].attributes.has(Attributes::READONLY) {
            return Err(self.variable_error(id, "cannot unset: readonly variable"));
        }
        let value = &mut self.variables.edit(id).value;
        match (&place.selector, &mut *value) {
            (Selector::One(_) | Selector::All { .. }, Value::Unset) => {}
            (Selector::One(Key::Name(name)), Value::Associative(array)) => array.remove(name),
            (Selector::All { joined }, Value::Associative(array)) => {
                array.remove(if *joined { b"*" } else { b"@" })
            }
            (Selector::All { .. }, Value::Indexed(array)) => **array = Default::default(),
            (&Selector::One(Key::Index(given)), Value::Indexed(_)) => {
                match (value.absolute_index(given), value.make_indexed()) {
                    (Some(index), Some(array)) => array.remove(index),
                    _ => return Err(self.error(format_args!("[{given}]: bad array subscript"))),
                }
            }
            (Selector::Whole | Selector::One(Key::Index(0)), _) => self.unset_whole(id),
            _ => return Err(self.variable_error(id, "not an array variable")),
        }
        Ok(())
    }

    /// A function's own local stays local. Any other binding goes, and uncovers the one it hid.
    fn unset_whole(&mut self, id: VarId) {
        if self.variables.is_local(id)
            || self.option(Opt::LocalVarUnset) && self.variables.scope_of(id).is_some()
        {
            self.clear(id);
            self.add_attributes(id, Attributes::DECLARED);
        } else if self.variables.unbind(id).is_some() {
            self.variable_changed(id);
        } else {
            self.clear(id);
        }
    }

    pub(super) fn clear(&mut self, id: VarId) {
        self.variables.edit(id).attributes = Attributes::NONE;
        self.force(id, Value::Unset);
    }

    /// Ends the innermost scope.
    #[inline]
    pub(crate) fn pop_scope(&mut self) {
        while let Some(id) = self.variables.unwind_scope() {
            self.variable_changed(id);
        }
    }
}

/// `None` if the subscript selects nothing that can be assigned.
#[inline]
fn store(stored: &mut Value, selector: &Selector, value: Scalar, append: bool) -> Option<()> {
    let scalar = match (selector, &mut *stored) {
        (Selector::Whole, Value::Unset) => {
            *stored = Value::Scalar(value);
            return Some(());
        }
        (Selector::Whole, Value::Scalar(scalar)) => scalar,
        (Selector::Whole, Value::Indexed(array)) => array.entry(0),
        (Selector::Whole, Value::Associative(array)) => array.entry(b"0"),
        (Selector::All { joined }, Value::Associative(array)) => {
            array.entry(if *joined { b"*" } else { b"@" })
        }
        (Selector::All { .. }, _) => return None,
        (Selector::One(Key::Name(name)), _) if name.is_empty() => return None,
        (Selector::One(Key::Name(name)), _) => stored.make_associative()?.entry(name),
        (Selector::One(Key::Index(index)), _) => {
            let index = stored.absolute_index(*index)?;
            stored.make_indexed()?.entry(index)
        }
    };
    if append {
        scalar.append(&value.text());
    } else {
        *scalar = value;
    }
    Some(())
}
