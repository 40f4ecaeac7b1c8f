//! Which broadcasts Spark has been given.

use super::Bridge;
use super::frame::Tag;
use super::report::encode;
use rdd_core::data::Broadcast;
use rdd_engine::Flow;

#[derive(Default)]
pub struct Broadcasts(Vec<Given>);

struct Given {
    broadcast: Broadcast,
    key: u64,
    checksum: u32,
    /// Whether the script has changed an object in it since.
    is_stale: bool,
}

impl Broadcasts {
    /// Spark's key for a broadcast, which is sent now if Spark does not have it as it is.
    pub fn key_of(&mut self, broadcast: Broadcast, bridge: &Bridge) -> Flow<u64> {
        let earlier = self.0.iter_mut().find(|given| given.broadcast == broadcast && !given.is_stale);
        if let Some(given) = earlier.as_ref().filter(|_| !broadcast.may_change()) {
            return Ok(given.key);
        }
        let bytes = encode(&broadcast)?;
        let checksum = crc32fast::hash(&bytes);
        match earlier {
            Some(given) if given.checksum == checksum => return Ok(given.key),
            Some(given) => given.is_stale = true,
            None => {}
        }
        let key = bridge.fresh_keys();
        let answer = bridge.link.lock().ask_by(|link| {
            link.send_blocks(&[], &bytes)?;
            link.send(Tag::Broadcast, &[key], &[])
        });
        bridge.checked(answer)?;
        self.0.push(Given { broadcast, key, checksum, is_stale: false });
        Ok(key)
    }

    pub fn keys(&self) -> Vec<u64> {
        self.0.iter().map(|given| given.key).collect()
    }

    /// Drops those that no later stage can use, and gives their keys.
    pub fn sweep(&mut self) -> Vec<u64> {
        self.0.extract_if(.., |given| given.is_stale || given.broadcast.is_forgotten()).map(|given| given.key).collect()
    }
}
