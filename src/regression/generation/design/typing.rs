//! Checks expressions against the class diagrams, so that a slip shows here and not in a compiler.

use itertools::Itertools;

use super::classes::{Class, Classes, Member, NUMBERS, Sort, element_of, is_primitive, unknown};
use super::expression::{Expression, Kind};
use super::variability::Presence;
use crate::support::error::{Result, bail, error};
use crate::support::text::excerpt;

/// The names that an expression may use.
pub struct Scope<'a> {
    pub classes: &'a Classes,
    /// The type of a variable, and where it exists.
    pub variable: &'a dyn Fn(&str) -> Option<(&'a str, Presence)>,
}

impl Scope<'_> {
    /// Gives each node its type. Returns where all that the expression mentions exists.
    pub fn check(&self, expression: &mut Expression) -> Result<Presence> {
        let mut presence = Presence::default();
        self.visit(expression, &mut presence)?;
        Ok(presence)
    }

    fn visit(&self, node: &mut Expression, presence: &mut Presence) -> Result<()> {
        if let Some(enumeration) = self.enumeration_of(node) {
            let constant = self.member(&[enumeration], "constant", &node.name, None)?;
            presence.narrow(&enumeration.presence);
            presence.narrow(&constant.presence);
            (node.kind, node.r#type, node.operands) = (Kind::Constant, enumeration.name.clone(), Vec::new());
            return Ok(());
        }
        node.operands.iter_mut().try_for_each(|operand| self.visit(operand, presence))?;
        let owned_types = node.operands.iter().map(|operand| operand.r#type.clone()).collect_vec();
        let types = owned_types.iter().map(String::as_str).collect_vec();
        let r#type = match node.kind {
            Kind::Null => "null",
            Kind::Boolean => "boolean",
            Kind::Text => "String",
            Kind::Number => number_type(&mut node.name)?,
            Kind::Variable => match (self.variable)(&node.name) {
                Some((r#type, needed)) => {
                    presence.narrow(&needed);
                    r#type
                }
                None => {
                    node.kind = Kind::Instance;
                    let known = self.classes.0.keys();
                    let missing = || unknown("the design", "class, lifeline or test values", &node.name, known);
                    &self.classes.0.get(&node.name).ok_or_else(missing)?.name
                }
            },
            Kind::Call if let Some(element) = element_of(types[0]) => {
                node.kind = Kind::List;
                self.list_method(&node.name, element, &types[1..])?
            }
            Kind::Field | Kind::Call => {
                let lineage = self.classes.lineage(types[0]);
                if lineage.is_empty() {
                    bail!(UnknownName, "a value of the type `{}` has no member `{}`", types[0], excerpt(&node.name));
                }
                let (thing, arguments) =
                    if node.kind == Kind::Call { ("method", Some(&types[1..])) } else { ("field", None) };
                let member = self.member(&lineage, thing, &node.name, arguments)?;
                presence.narrow(&member.presence);
                &member.r#type
            }
            Kind::New => self.construction(&node.name, &types, presence)?,
            _ => self.operation(node, &types)?,
        };
        if r#type != "null" {
            presence.narrow(&self.classes.presence_of(r#type)?);
        }
        node.r#type = r#type.to_owned();
        Ok(())
    }

    fn enumeration_of(&self, node: &Expression) -> Option<&Class> {
        let owner = node.operands.first().filter(|owner| node.kind == Kind::Field && owner.kind == Kind::Variable)?;
        self.classes.0.get(&owner.name).filter(|class| class.sort == Sort::Enumeration)
    }

    fn accepts(&self, parameters: &[impl AsRef<str>], arguments: &[&str]) -> bool {
        parameters.len() == arguments.len()
            && arguments.iter().zip(parameters).all(|(given, wanted)| self.classes.fits(given, wanted.as_ref()))
    }

    fn member<'c>(&self, lineage: &[&'c Class], thing: &str, name: &str, given: Option<&[&str]>) -> Result<&'c Member> {
        let owner = &lineage[0].name;
        let members = lineage.iter().flat_map(|&class| &class.members);
        let alike = members.filter(|member| member.parameters.is_some() == given.is_some());
        let named = alike.clone().filter(|member| member.name == name).collect_vec();
        let parameters = |member: &'c Member| member.parameters.as_deref().unwrap_or_default();
        let given = given.unwrap_or_default();
        let exact = named.iter().find(|member| parameters(member) == given);
        match (exact.or_else(|| named.iter().find(|member| self.accepts(parameters(member), given))), named.first()) {
            (Some(member), _) if member.is_private => bail!("`{owner}.{name}` is private, so a test cannot use it"),
            (Some(member), _) => Ok(member),
            (None, Some(other)) => {
                bail!("`{owner}.{name}` takes ({}), not ({})", parameters(other).join(", "), given.join(", "))
            }
            (None, None) => Err(unknown(&format!("`{owner}`"), thing, name, alike.map(|member| &member.name))),
        }
    }

    fn construction(&self, name: &str, arguments: &[&str], presence: &mut Presence) -> Result<&str> {
        let class = self.classes.get(name)?;
        if class.sort != Sort::Concrete {
            bail!("`{name}` is not a concrete class, so `new` cannot make one");
        }
        if !arguments.is_empty() || class.members.iter().any(|member| member.name == name) {
            presence.narrow(&self.member(&[class], "constructor", name, Some(arguments))?.presence);
        }
        Ok(&class.name)
    }

    fn list_method<'t>(&self, name: &str, element: &'t str, arguments: &[&str]) -> Result<&'t str> {
        let (parameters, result): (&[&str], _) = match name {
            "size" => (&[], "int"),
            "isEmpty" => (&[], "boolean"),
            "contains" => (&[element], "boolean"),
            "get" => (&["int"], element),
            "add" => (&[element], "void"),
            "clear" => (&[], "void"),
            _ => bail!("a list has no method `{}`, only size, isEmpty, contains, get, add and clear", excerpt(name)),
        };
        // Java would box a narrower number as another class, which the list never contains.
        if !self.accepts(parameters, arguments) || is_primitive(element) && parameters != arguments {
            bail!("`{name}` of this list takes ({}), not ({})", parameters.join(", "), arguments.join(", "));
        }
        Ok(result)
    }

    fn operation<'t>(&'t self, node: &mut Expression, types: &[&'t str]) -> Result<&'t str> {
        let common = self.classes.common_type(types).filter(|&common| common != "void");
        let number = common.filter(|common| NUMBERS.contains(common));
        let result = match node.name.as_str() {
            "=" if node.operands[0].kind != Kind::Field => bail!("only a field can be assigned; `==` compares"),
            "=" => self.classes.fits(types[1], types[0]).then_some("void"),
            "!" | "&&" | "||" => common.filter(|&common| common == "boolean"),
            "<" | "<=" | ">" | ">=" => number.and(Some("boolean")),
            "==" | "!=" => {
                // Two elements of lists are boxed, even if they are numbers.
                let are_boxed = types[0] == types[1] && node.operands.iter().all(|operand| operand.kind == Kind::List);
                if !types.contains(&"null") && (are_boxed || !is_primitive(types[0])) {
                    node.kind = Kind::Equals;
                }
                common.and(Some("boolean"))
            }
            _ => number,
        };
        result.ok_or_else(|| error!("`{}` does not apply to {}", node.name, types.join(" and ")))
    }
}

/// Also respells the number, since Java reads a leading zero as octal.
fn number_type(digits: &mut String) -> Result<&'static str> {
    let (spelling, r#type) = match (digits.parse::<i64>(), digits.parse::<f64>()) {
        (Ok(number), _) => (number.to_string(), if i32::try_from(number).is_ok() { "int" } else { "long" }),
        (_, Ok(number)) if number.is_finite() && digits.contains(['.', 'e']) => (format!("{number:?}"), "double"),
        _ => bail!("`{}` is no number that an int, a long or a double can hold", excerpt(digits)),
    };
    *digits = spelling;
    Ok(r#type)
}
