//! Common servers, by the names and ports that their clients' errors give.

pub struct Server {
    pub name: &'static str,
    /// In small letters. Its logs are called by one of these, and its clients' errors hold one.
    pub signs: &'static [&'static str],
    port: u16,
}

const SERVERS: [Server; 10] = [
    Server {
        name: "postgresql",
        signs: &["postgres", "psycopg", "psql", "npgsql", "asyncpg", "pg::", "pq: ", "pgx"],
        port: 5432,
    },
    Server { name: "mysql", signs: &["mysql", "mariadb"], port: 3306 },
    Server { name: "redis", signs: &["redis", "valkey", "jedis", "lettuce"], port: 6379 },
    Server { name: "memcached", signs: &["memcache"], port: 11211 },
    Server { name: "mongodb", signs: &["mongo"], port: 27017 },
    Server { name: "kafka", signs: &["kafka"], port: 9092 },
    Server { name: "rabbitmq", signs: &["rabbit", "amqp"], port: 5672 },
    Server { name: "elasticsearch", signs: &["elasticsearch", "opensearch"], port: 9200 },
    Server { name: "cassandra", signs: &["cassandra", "scylla"], port: 9042 },
    Server { name: "sql-server", signs: &["sql-server", "sqlserver", "sqlclient"], port: 1433 },
];

pub fn on_port(port: u16) -> Option<&'static Server> {
    SERVERS.iter().find(|server| server.port == port)
}

/// `text` is in small letters.
pub fn named_in(text: &str) -> Option<&'static Server> {
    SERVERS.iter().find(|server| server.signs.iter().any(|sign| text.contains(sign)))
}
