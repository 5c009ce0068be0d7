//! A SAIL document, and its governing prefixes.

use std::net::IpAddr;

use ipnet::IpNet;

#[derive(Clone, Debug)]
pub struct PrefixSet {
    pub exclusive: bool,
    /// As written, so host bits may be set.
    pub prefixes: Vec<IpNet>,
}

#[derive(Clone, Debug)]
pub struct Service {
    pub name: String,
    pub exhaustive: bool,
    pub sets: Vec<usize>,
    pub prefixes: Vec<IpNet>,
}

#[derive(Clone, Debug)]
pub struct Document {
    pub sets: Vec<PrefixSet>,
    pub services: Vec<Service>,
}

/// One prefix of Section 4.4.3's map.
pub struct Resolved<'a> {
    pub prefix: IpNet,
    pub services: Vec<&'a str>,
    pub exclusive: bool,
}

impl Document {
    /// Section 4.4.3.
    pub fn governing(&self, address: IpAddr) -> Option<Resolved<'_>> {
        let mut occurrences = Vec::new();
        for (index, set) in self.sets.iter().enumerate() {
            let referencing = self.services.iter().filter(|service| service.sets.contains(&index));
            let services: Vec<&str> = referencing.map(|service| service.name.as_str()).collect();
            if set.exclusive || !services.is_empty() {
                occurrences.extend(set.prefixes.iter().map(|prefix| (prefix.trunc(), services.clone(), set.exclusive)));
            }
        }
        for service in &self.services {
            occurrences.extend(service.prefixes.iter().map(|prefix| (prefix.trunc(), vec![&*service.name], false)));
        }
        let containing = occurrences.iter().map(|&(prefix, ..)| prefix).filter(|prefix| prefix.contains(&address));
        let prefix = containing.max_by_key(IpNet::prefix_len)?;
        occurrences.retain(|occurrence| occurrence.0 == prefix);
        let exclusive = occurrences.iter().any(|occurrence| occurrence.2);
        Some(Resolved {
            prefix,
            services: occurrences.into_iter().flat_map(|occurrence| occurrence.1).collect(),
            exclusive,
        })
    }
}
