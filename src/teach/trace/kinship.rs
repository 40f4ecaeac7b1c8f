//! Links each item of a picture to its nearest ancestors in it, by way of whatever is left out.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::ancestry::Link;
use super::painter::{Painter, Thing};
use super::picture::Picture;
use rdd_core::data::stack::deeper;

/// What is found by going up from a thing, as far as the first drawn item on each way.
#[derive(Clone, Default)]
struct Reach {
    /// By their ids: all of those items, and the ones that no left-out record stands before.
    all: FixedBitSet,
    direct: FixedBitSet,
    /// How many records it was made from, if that is known.
    sources: Option<u64>,
    /// Whether some way ends at a record that was not kept.
    is_open: bool,
}

struct Search<'a> {
    painter: &'a Painter<'a>,
    known: HashMap<Thing, Rc<Reach>>,
}

impl Painter<'_> {
    pub fn link(&self, picture: &mut Picture) {
        let mut search = Search { painter: self, known: HashMap::new() };
        for item in picture.items_mut() {
            let reach = search.reach(self.things.borrow()[item.id]);
            item.from = reach.direct.ones().collect();
            item.through = reach.all.difference(&reach.direct).collect();
            item.more = reach.sources.map(|count| count.saturating_sub(item.from.len() as u64));
            item.is_open = reach.is_open;
        }
    }

    /// The things that one was made from, as far as they were kept, and how many those are in all.
    fn sources(&self, thing: Thing) -> (Vec<Thing>, Option<u64>) {
        if let Some(sources) = self.made_from.borrow().get(&thing) {
            return (sources.clone(), Some(sources.len() as u64));
        }
        let of_link =
            |link| (self.recording.kept(link).into_iter().map(Thing::Record).collect(), self.recording.total(link));
        let each: Vec<(Vec<Thing>, Option<u64>)> = match thing {
            Thing::Partition(place) => vec![of_link(Link::All(place))],
            Thing::Record(at) => {
                let links = self.recording.links(at).into_iter();
                links
                    .map(|link| {
                        if let Link::All(place) = link {
                            (vec![Thing::Partition(place)], Some(1))
                        } else {
                            of_link(link)
                        }
                    })
                    .collect()
            }
            _ => Vec::new(),
        };
        let total = each.iter().map(|(_, total)| *total).sum();
        (each.into_iter().flat_map(|(things, _)| things).collect(), total)
    }
}

impl Search<'_> {
    fn reach(&mut self, thing: Thing) -> Rc<Reach> {
        if let Some(known) = self.known.get(&thing) {
            return known.clone();
        }
        let (sources, total) = self.painter.sources(thing);
        let mut reach = Reach { sources: total, is_open: total != Some(sources.len() as u64), ..Reach::default() };
        for source in sources {
            let id = self.painter.things.borrow().get_index_of(&source);
            if let Some(id) = id {
                reach.all.grow_and_insert(id);
                reach.direct.grow_and_insert(id);
                continue;
            }
            let further = deeper(|| self.reach(source));
            reach.all.union_with(&further.all);
            reach.is_open |= further.is_open;
            // What has no row of its own stands for what it was made from.
            if matches!(source, Thing::Record(((id, _), _)) if self.painter.is_hidden(id))
                || matches!(source, Thing::Partition(_))
            {
                reach.direct.union_with(&further.direct);
                reach.sources = reach.sources.zip(further.sources).map(|(own, further)| own - 1 + further);
            }
        }
        self.known.entry(thing).or_insert(reach.into()).clone()
    }
}
