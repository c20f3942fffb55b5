PRAGMA journal_mode = WAL;
PRAGMA application_id = 1129923404;
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE collection_links (
	collection TEXT NOT NULL, 
	corpus TEXT NOT NULL, 
	PRIMARY KEY (collection, corpus), 
	FOREIGN KEY(collection) REFERENCES collections (name) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "collection_links" VALUES('backlog','076cb32bd4b92c73f1461edc399c17cf68a4b35a5240a4855d9bb67c69899f51');
INSERT INTO "collection_links" VALUES('backlog','3fe58ede3155537e86d58d07a23af2c597b8946a3d25055975ba3850a502e3ad');
INSERT INTO "collection_links" VALUES('backlog','be6dd7ce9e03ebc621678f142ffd8945fc510414a3f8facb3906cad8ff89e6ac');
INSERT INTO "collection_links" VALUES('backlog','f4ffc413ade19e1adeb859fa599f686ae2d276e56c73b2bf1496e20d41f01eb0');
INSERT INTO "collection_links" VALUES('backlog','synthetic-news');
CREATE TABLE collection_stories (
	collection TEXT NOT NULL, 
	story_id TEXT NOT NULL, 
	title TEXT, 
	decision TEXT, 
	PRIMARY KEY (collection, story_id), 
	FOREIGN KEY(collection) REFERENCES collections (name) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "collection_stories" VALUES('backlog','story-00001','Harbour orchard raises its fees at last',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00002','Market street museum hires more staff at last',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00003','Lakeside ferry loses its grant this week',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00004','Northside orchard faces an inquiry this week',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00005','Market street theatre delays repairs this week',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00006','Market street stadium wins an award at last',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00007','Harbour clinic plants a garden ahead of the fair',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00008','Market street museum closes after a vote',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00009','Old town railway closes after a vote',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00010','Market street clinic faces an inquiry this week',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00011','Valley orchard raises its fees at last',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00012','Old town railway hires more staff at last',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00013','Riverside museum faces an inquiry at last',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00014','Harbour railway wins an award ahead of the fair',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00015','Northside library wins an award this week',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00016','Riverside theatre plants a garden for the winter',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00017','Riverside railway loses its grant for the winter',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00018','Valley museum delays repairs at last',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00019','Old town school hires more staff this week',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00020','Hilltop ferry loses its grant for the winter',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00021','Old town library loses its grant at last','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00022','Valley library plants a garden this week','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00023','Valley bakery faces an inquiry this week','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00024','Harbour school closes after a vote','publish');
INSERT INTO "collection_stories" VALUES('backlog','story-00025','Harbour theatre closes again','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00026','Old town clinic closes ahead of the fair','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00027','Market street library reopens at last','publish');
INSERT INTO "collection_stories" VALUES('backlog','story-00028','Lakeside museum loses its grant ahead of the fair','publish');
INSERT INTO "collection_stories" VALUES('backlog','story-00029','Northside school plants a garden this week','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00030','Hilltop theatre loses its grant for the winter','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00031','Harbour stadium loses its grant ahead of the fair','publish');
INSERT INTO "collection_stories" VALUES('backlog','story-00032','Lakeside museum faces an inquiry again','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00033','Harbour stadium faces an inquiry ahead of the fair','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00034','Lakeside ferry plants a garden after a vote','publish');
INSERT INTO "collection_stories" VALUES('backlog','story-00035','Lakeside museum faces an inquiry at last','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00036','Northside orchard faces an inquiry again','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00037','Harbour railway closes after a vote','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00038','Market street bakery loses its grant ahead of the fair','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00039','Harbour bakery raises its fees ahead of the fair','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00040','Northside stadium closes this week','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00041','Market street theatre plants a garden at last','publish');
INSERT INTO "collection_stories" VALUES('backlog','story-00042','Hilltop orchard raises its fees again','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00043','Old town theatre doubles its visitors ahead of the fair','publish');
INSERT INTO "collection_stories" VALUES('backlog','story-00044','Harbour bakery loses its grant ahead of the fair','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00045','Harbour theatre closes at last','reject');
INSERT INTO "collection_stories" VALUES('backlog','story-00046','Lakeside orchard wins an award ahead of the fair',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00047','Valley library raises its fees for the winter',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00048','Lakeside ferry closes ahead of the fair',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00049','Valley ferry delays repairs for the winter',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00050','Lakeside theatre loses its grant for the winter',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00051','Market street stadium reopens ahead of the fair',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00052','Old town bakery loses its grant at last',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00053','Hilltop museum hires more staff for the winter',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00054','Harbour library faces an inquiry for the winter',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00055','Hilltop bakery delays repairs at last',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00056','Harbour orchard wins an award after a vote',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00057','Riverside museum delays repairs for the winter',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00058','Market street museum raises its fees for the winter',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00059','Riverside library doubles its visitors for the winter',NULL);
INSERT INTO "collection_stories" VALUES('backlog','story-00060','Northside railway wins an award again',NULL);
CREATE TABLE collections (
	name TEXT NOT NULL, 
	stories INTEGER NOT NULL, 
	labels TEXT NOT NULL, 
	none_label TEXT, 
	label_provenance TEXT, 
	PRIMARY KEY (name)
)
 WITHOUT ROWID

;
INSERT INTO "collections" VALUES('backlog',60,'{}',NULL,'The column decision, of unstated origin.');
CREATE TABLE decision_log (
	collection TEXT NOT NULL, 
	story_id TEXT NOT NULL, 
	batch TEXT NOT NULL, 
	label TEXT, 
	score REAL, 
	stamp TEXT NOT NULL, 
	fit TEXT, 
	run_id TEXT NOT NULL, 
	PRIMARY KEY (collection, story_id, batch)
)
 WITHOUT ROWID

;
INSERT INTO "decision_log" VALUES('backlog','story-00046','00000001-20270102-154813-2904a2.jsonl','publish',8.54440569784133407971e-01,'75db02af49c73e6d','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00047','00000001-20270102-154813-2904a2.jsonl','reject',9.67884594440608148069e-01,'28183077714809ef','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00048','00000001-20270102-154813-2904a2.jsonl','reject',6.36614812615458824929e-01,'5c9f11c35fe56489','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00049','00000001-20270102-154813-2904a2.jsonl','reject',9.60060089087661827633e-01,'60c8ff76b1caae80','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00050','00000001-20270102-154813-2904a2.jsonl','reject',9.22276361479311912461e-01,'35f2890b49e65708','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00051','00000001-20270102-154813-2904a2.jsonl','publish',7.42458899788884352233e-01,'b486eb9e4874f75c','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00052','00000001-20270102-154813-2904a2.jsonl','reject',9.15359586591731222426e-01,'bf2b18edefaca011','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00053','00000001-20270102-154813-2904a2.jsonl','reject',8.53376515381352729328e-01,'22b9a24cd6230dd2','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00054','00000001-20270102-154813-2904a2.jsonl','reject',9.37458041548559939393e-01,'c4bb4a736e5155a9','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00055','00000001-20270102-154813-2904a2.jsonl','reject',9.35613754044043122171e-01,'bed43be3ba742ece','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00056','00000001-20270102-154813-2904a2.jsonl','publish',7.22700577309402181214e-01,'99097d290376b8e1','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00057','00000001-20270102-154813-2904a2.jsonl','reject',9.6532132205150467108e-01,'4a2063efe458f4d5','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00058','00000001-20270102-154813-2904a2.jsonl','reject',9.63351966929159142516e-01,'54e81113443f5a00','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00059','00000001-20270102-154813-2904a2.jsonl','reject',7.7016688683809375604e-01,'37b389efb4e4ae22','fed9cc3eb8942ddb','20270102-154813-2904a2');
INSERT INTO "decision_log" VALUES('backlog','story-00060','00000001-20270102-154813-2904a2.jsonl','publish',6.82967163482522066075e-01,'0bf3f501c6573a03','fed9cc3eb8942ddb','20270102-154813-2904a2');
CREATE TABLE events (
	recording_id TEXT NOT NULL, 
	n INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	type TEXT NOT NULL, 
	stage TEXT, 
	outcome TEXT, 
	PRIMARY KEY (recording_id, n, position), 
	FOREIGN KEY(recording_id) REFERENCES recordings (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "events" VALUES('full',25,1,'proposal','rubric','promoted');
INSERT INTO "events" VALUES('half',25,1,'proposal','rubric','promoted');
INSERT INTO "events" VALUES('half-weak',25,1,'proposal','rubric','promoted');
CREATE TABLE files (
	path TEXT NOT NULL, 
	signature INTEGER, 
	sha256 TEXT NOT NULL, 
	PRIMARY KEY (path)
)
 WITHOUT ROWID

;
INSERT INTO "files" VALUES('_collections/backlog/collection.json',NULL,'8267e85023ac6999cbc00b29d2dbcf9a196132a31a5317ad584f88f2a81b5c87');
INSERT INTO "files" VALUES('_collections/backlog/decisions/00000001-20270102-154813-2904a2.jsonl',NULL,'7abfea855ec8f23f901a8dcf071591bc49302e4ea7e5525c83b63fd195285144');
INSERT INTO "files" VALUES('_collections/backlog/settings.json',NULL,'af0f741b509184c9a9db56b04e0cd19ea8648b9899d3b8f9f327d9e83090f096');
INSERT INTO "files" VALUES('_collections/backlog/stories.jsonl',NULL,'21de98358769f55c2b1607314f03b8dac6202d030e707a98535066c69792b799');
INSERT INTO "files" VALUES('_ledger/20270102-154813-2904a2.json',NULL,'e3fff35a0c3ba84e6c8d59325fbd9d2c8f7e874b43d25dd16f2fea4cc2e55465');
INSERT INTO "files" VALUES('_ledger/20270102-154814-f10463.json',NULL,'6b953ac182e217fd5ac8eb0427391c7496283398edbcfad3631e9db143399070');
INSERT INTO "files" VALUES('full/fixture.json',NULL,'6d5151f107692c2424ceba736a703bc30c6ce025907e3ac0706c29124f9dd76c');
INSERT INTO "files" VALUES('full/predictions.jsonl',NULL,'9eae621a04a20e26e9adcd969fd2d454624af6e7f25a73cd9594e4cf72ae1832');
INSERT INTO "files" VALUES('full/recording.json',NULL,'ea32cb80e319888ff57393de1cf347d388e8ea9bfc12ad34f38354c3e0120ee4');
INSERT INTO "files" VALUES('half-weak/fixture.json',NULL,'313c3f2a5de897d8d60b86b48652b5ce89b3c0387f0936e045bd42e3ac2aca0c');
INSERT INTO "files" VALUES('half-weak/predictions.jsonl',NULL,'0a99cb6380e395bf22eff35ef2b32aacb0f9baf3aaad9c336d4f94e6e97f3841');
INSERT INTO "files" VALUES('half-weak/recording.json',NULL,'5cd21205aefaa066fba42c6625857aa5f55cdd4a903187255e1a229ef2b5c073');
INSERT INTO "files" VALUES('half/fixture.json',NULL,'48b10339388296d3b2f4307a4b26fdc08e276c0631da28fe77f0b3bf3b50e38c');
INSERT INTO "files" VALUES('half/predictions.jsonl',NULL,'c7233b2232351bee060d03a18bf4f076b0f4dcbafbc55c31c74ee374fb2d7163');
INSERT INTO "files" VALUES('half/recording.json',NULL,'6753face40c451be3679e068a1713cb5633bcb8efceda0909495ee9e7a48b1cd');
INSERT INTO "files" VALUES('imported/fixture.json',NULL,'efe158b62e4b61563ba256628316222f16e7715b94e531483b6b4de8479ab434');
INSERT INTO "files" VALUES('imported/predictions.jsonl',NULL,'0046b40e15eaa2f259b3231b7d4f3d29239795f05caa6e84cb195ab497b4778b');
INSERT INTO "files" VALUES('imported/recording.json',NULL,'34d357550f66cc30ffe3a53af688d1c5e5ffc35ebfc6e5a319bc5dd2348f5ce6');
CREATE TABLE ledger (
	id TEXT NOT NULL, 
	worker TEXT NOT NULL, 
	collection TEXT NOT NULL, 
	trial INTEGER NOT NULL, 
	"trigger" TEXT NOT NULL, 
	status TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	started_at TEXT, 
	finished_at TEXT, 
	duration_ms INTEGER, 
	done INTEGER NOT NULL, 
	total INTEGER, 
	error TEXT, 
	error_fingerprint TEXT, 
	cancel_requested INTEGER NOT NULL, 
	lease_expires REAL, 
	request TEXT NOT NULL, 
	result TEXT, 
	PRIMARY KEY (id)
)
 WITHOUT ROWID

;
INSERT INTO "ledger" VALUES('20270102-154813-2904a2','decide','backlog',0,'python','succeeded','2027-01-02T15:48:13.324781+00:00','2027-01-02T15:48:13.326902+00:00','2027-01-02T15:48:14.136663+00:00',810,15,15,NULL,NULL,0,NULL,'{"configurations": [{"columns": ["title"], "engine": "tfidf", "floor": 0.0, "preset": "words"}], "refit": false}','{"abstained": 0, "decided": 15, "engine_seconds": 0.01633622600002127, "load_seconds": 0.7759978919998503, "settings": {"columns": ["title"], "engine": "tfidf", "floor": 0.0, "preset": "words"}}');
INSERT INTO "ledger" VALUES('20270102-154814-f10463','decide','backlog',1,'python','succeeded','2027-01-02T15:48:14.145209+00:00','2027-01-02T15:48:14.147012+00:00','2027-01-02T15:48:14.152048+00:00',5,30,30,NULL,NULL,0,NULL,'{"configurations": [{"columns": ["title"], "engine": "replay", "floor": 0.0, "preset": "final", "recording": "full"}], "max_verdicts": 2000, "sample": 500, "seed": 0}','{"configurations": [{"abstention_rate": null, "agreed": 21, "agreement": 0.7, "agreement_interval": [0.5212421254128505, 0.833352517317562], "answered_agreement": 0.7, "coverage": 1.0, "distribution": {}, "entropy_bits": null, "lacking": 15, "lacking_undecided": 15, "largest_share": null, "macro_f1": 0.6306429548563611, "number": 1, "pending": 0, "projected_hours": null, "reason": null, "sample": 0, "seconds_per_story": null, "settings": {"columns": ["title"], "engine": "replay", "floor": 0.0, "preset": "final", "recording": "full"}, "verdicts": 30}], "conflicts": 0, "engine_seconds": 0.0, "labels": ["publish", "reject"], "load_seconds": 0.0, "majority_baseline": 0.6888888888888889, "outside_labels": 0, "provenance": {"Synthetic: the stories and their labels were generated, and nobody reviewed them.": 20, "The column decision, of unstated origin.": 25}, "sample_ids": [], "scope": 0, "seed": 0, "tests": [], "verdict_ids": ["story-00025", "story-00027", "story-00003", "story-00017", "story-00033", "story-00032", "story-00026", "story-00020", "story-00031", "story-00023", "story-00014", "story-00041", "story-00009", "story-00019", "story-00005", "story-00045", "story-00004", "story-00038", "story-00039", "story-00034", "story-00018", "story-00036", "story-00028", "story-00037", "story-00010", "story-00029", "story-00043", "story-00011", "story-00016", "story-00024", "story-00006", "story-00007", "story-00015", "story-00021", "story-00030", "story-00042", "story-00044", "story-00008", "story-00012", "story-00022", "story-00040", "story-00001", "story-00013", "story-00035", "story-00002"], "verdicts_total": 45}');
INSERT INTO "ledger" VALUES('20270102-154814-f286f5','decide','backlog',1,'python','queued','2027-01-02T15:48:14.160125+00:00',NULL,NULL,NULL,0,NULL,NULL,NULL,0,NULL,'{"sample": 500, "max_verdicts": 2000, "seed": 0, "configurations": [{"engine": "replay", "preset": "final", "columns": ["title"], "floor": 0.0, "recording": "half"}]}',NULL);
CREATE TABLE notices (
	recording_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	notice TEXT NOT NULL, 
	PRIMARY KEY (recording_id, position), 
	FOREIGN KEY(recording_id) REFERENCES recordings (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "notices" VALUES('full',1,'It shows a file format, and nothing about any model.');
INSERT INTO "notices" VALUES('half',1,'It shows a file format, and nothing about any model.');
INSERT INTO "notices" VALUES('half-weak',1,'It shows a file format, and nothing about any model.');
CREATE TABLE predictions (
	recording_id TEXT NOT NULL, 
	n INTEGER NOT NULL, 
	story_id TEXT, 
	title TEXT, 
	gold TEXT, 
	final_label TEXT, 
	confidence REAL, 
	raw_label TEXT, 
	raw_confidence REAL, 
	propensity REAL, 
	PRIMARY KEY (recording_id, n), 
	FOREIGN KEY(recording_id) REFERENCES recordings (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "predictions" VALUES('full',1,'story-00001','Harbour orchard raises its fees at last','reject','reject',0.5994,'publish',0.8435,1.0);
INSERT INTO "predictions" VALUES('full',2,'story-00002','Market street museum hires more staff at last','reject','reject',0.6471,'publish',0.661,1.0);
INSERT INTO "predictions" VALUES('full',3,'story-00003','Lakeside ferry loses its grant this week','reject','reject',0.6724,'publish',0.5261,1.0);
INSERT INTO "predictions" VALUES('full',4,'story-00004','Northside orchard faces an inquiry this week','reject','reject',0.5385,'publish',0.9493,1.0);
INSERT INTO "predictions" VALUES('full',5,'story-00005','Market street theatre delays repairs this week','reject','reject',0.7267,'reject',0.7665,1.0);
INSERT INTO "predictions" VALUES('full',6,'story-00006','Market street stadium wins an award at last','publish','reject',0.7068,'reject',0.6682,1.0);
INSERT INTO "predictions" VALUES('full',7,'story-00007','Harbour clinic plants a garden ahead of the fair','publish','reject',0.6101,'publish',0.8118,1.0);
INSERT INTO "predictions" VALUES('full',8,'story-00008','Market street museum closes after a vote','reject','reject',0.6206,'publish',0.7756,1.0);
INSERT INTO "predictions" VALUES('full',9,'story-00009','Old town railway closes after a vote','reject','publish',0.5269,'publish',0.9858,1.0);
INSERT INTO "predictions" VALUES('full',10,'story-00010','Market street clinic faces an inquiry this week','publish','reject',0.6103,'publish',0.811,1.0);
INSERT INTO "predictions" VALUES('full',11,'story-00011','Valley orchard raises its fees at last','reject','reject',0.574,'publish',0.9011,1.0);
INSERT INTO "predictions" VALUES('full',12,'story-00012','Old town railway hires more staff at last','publish','publish',0.6174,'publish',0.9977,1.0);
INSERT INTO "predictions" VALUES('full',13,'story-00013','Riverside museum faces an inquiry at last','reject','reject',0.7565,'reject',0.8773,1.0);
INSERT INTO "predictions" VALUES('full',14,'story-00014','Harbour railway wins an award ahead of the fair','publish','reject',0.5551,'publish',0.9305,1.0);
INSERT INTO "predictions" VALUES('full',15,'story-00015','Northside library wins an award this week','publish','publish',0.5206,'publish',0.9839,1.0);
INSERT INTO "predictions" VALUES('full',16,'story-00016','Riverside theatre plants a garden for the winter','reject','reject',0.7421,'reject',0.83,1.0);
INSERT INTO "predictions" VALUES('full',17,'story-00017','Riverside railway loses its grant for the winter','reject','reject',0.5877,'publish',0.8731,1.0);
INSERT INTO "predictions" VALUES('full',18,'story-00018','Valley museum delays repairs at last','reject','reject',0.5274,'publish',0.959,1.0);
INSERT INTO "predictions" VALUES('full',19,'story-00019','Old town school hires more staff this week','publish','publish',0.7355,'publish',0.9999,1.0);
INSERT INTO "predictions" VALUES('full',20,'story-00020','Hilltop ferry loses its grant for the winter','reject','reject',0.5512,'publish',0.9354,1.0);
INSERT INTO "predictions" VALUES('full',21,'story-00021','Old town library loses its grant at last','reject','reject',0.6006,'publish',0.8402,1.0);
INSERT INTO "predictions" VALUES('full',22,'story-00022','Valley library plants a garden this week','reject','reject',0.7405,'reject',0.8239,1.0);
INSERT INTO "predictions" VALUES('full',23,'story-00023','Valley bakery faces an inquiry this week','reject','reject',0.6532,'publish',0.6307,1.0);
INSERT INTO "predictions" VALUES('full',24,'story-00024','Harbour school closes after a vote','publish','reject',0.5444,'publish',0.9432,1.0);
INSERT INTO "predictions" VALUES('full',25,'story-00025','Harbour theatre closes again','reject','publish',0.5162,'publish',0.9824,1.0);
INSERT INTO "predictions" VALUES('full',26,'story-00026','Old town clinic closes ahead of the fair','reject','reject',0.541,'publish',0.8892,1.0);
INSERT INTO "predictions" VALUES('full',27,'story-00027','Market street library reopens at last','publish','publish',0.7019,'publish',0.9916,1.0);
INSERT INTO "predictions" VALUES('full',28,'story-00028','Lakeside museum loses its grant ahead of the fair','publish','reject',0.6803,'publish',0.6294,1.0);
INSERT INTO "predictions" VALUES('full',29,'story-00029','Northside school plants a garden this week','reject','publish',0.8571,'publish',0.9993,1.0);
INSERT INTO "predictions" VALUES('full',30,'story-00030','Hilltop theatre loses its grant for the winter','reject','reject',0.6467,'publish',0.7161,1.0);
INSERT INTO "predictions" VALUES('half',1,'story-00001','Harbour orchard raises its fees at last','reject','reject',0.564,'publish',0.9177,1.0);
INSERT INTO "predictions" VALUES('half',2,'story-00002','Market street museum hires more staff at last','reject','publish',0.6431,'publish',0.9987,1.0);
INSERT INTO "predictions" VALUES('half',3,'story-00003','Lakeside ferry loses its grant this week','reject','reject',0.6661,'publish',0.5612,1.0);
INSERT INTO "predictions" VALUES('half',4,'story-00004','Northside orchard faces an inquiry this week','reject','reject',0.5932,'publish',0.8598,1.0);
INSERT INTO "predictions" VALUES('half',5,'story-00005','Market street theatre delays repairs this week','reject','reject',0.7623,'reject',0.8935,1.0);
INSERT INTO "predictions" VALUES('half',6,'story-00006','Market street stadium wins an award at last','publish','reject',0.7295,'reject',0.7791,1.0);
INSERT INTO "predictions" VALUES('half',7,'story-00007','Harbour clinic plants a garden ahead of the fair','publish','reject',0.6221,'publish',0.7697,1.0);
INSERT INTO "predictions" VALUES('half',8,'story-00008','Market street museum closes after a vote','reject','reject',0.847,'reject',0.9923,1.0);
INSERT INTO "predictions" VALUES('half',9,'story-00009','Old town railway closes after a vote','reject','publish',0.6205,'publish',0.9979,1.0);
INSERT INTO "predictions" VALUES('half',10,'story-00010','Market street clinic faces an inquiry this week','publish','reject',0.6132,'publish',0.8016,1.0);
INSERT INTO "predictions" VALUES('half',11,'story-00011','Valley orchard raises its fees at last','reject','reject',0.5414,'publish',0.9464,1.0);
INSERT INTO "predictions" VALUES('half',12,'story-00012','Old town railway hires more staff at last','publish','publish',0.5586,'publish',0.9924,1.0);
INSERT INTO "predictions" VALUES('half',13,'story-00013','Riverside museum faces an inquiry at last','reject','reject',0.6511,'publish',0.641,1.0);
INSERT INTO "predictions" VALUES('half',14,'story-00014','Harbour railway wins an award ahead of the fair','publish','reject',0.5245,'publish',0.9612,1.0);
INSERT INTO "predictions" VALUES('half',15,'story-00015','Northside library wins an award this week','publish','publish',0.5513,'publish',0.9913,1.0);
INSERT INTO "predictions" VALUES('half',16,'story-00016','Riverside theatre plants a garden for the winter','reject','reject',0.8012,'reject',0.9634,1.0);
INSERT INTO "predictions" VALUES('half',17,'story-00017','Riverside railway loses its grant for the winter','reject','publish',0.7463,'publish',0.9999,1.0);
INSERT INTO "predictions" VALUES('half',18,'story-00018','Valley museum delays repairs at last','reject','publish',0.5893,'publish',0.996,1.0);
INSERT INTO "predictions" VALUES('half',19,'story-00019','Old town school hires more staff this week','publish','reject',0.52,'publish',0.9644,1.0);
INSERT INTO "predictions" VALUES('half',20,'story-00020','Hilltop ferry loses its grant for the winter','reject','reject',0.821,'reject',0.9805,1.0);
INSERT INTO "predictions" VALUES('half',21,'story-00021','Old town library loses its grant at last','reject','reject',0.6023,'publish',0.8355,0.5);
INSERT INTO "predictions" VALUES('half',22,'story-00022','Valley library plants a garden this week',NULL,'reject',0.6158,'publish',0.7927,NULL);
INSERT INTO "predictions" VALUES('half',23,'story-00023','Valley bakery faces an inquiry this week',NULL,'reject',0.6495,'publish',0.6495,NULL);
INSERT INTO "predictions" VALUES('half',24,'story-00024','Harbour school closes after a vote','publish','reject',0.6382,'publish',0.7031,0.5);
INSERT INTO "predictions" VALUES('half',25,'story-00025','Harbour theatre closes again',NULL,'publish',0.5233,'publish',0.9847,NULL);
INSERT INTO "predictions" VALUES('half',26,'story-00026','Old town clinic closes ahead of the fair','reject','reject',0.647,'publish',0.7126,0.5);
INSERT INTO "predictions" VALUES('half',27,'story-00027','Market street library reopens at last','publish','reject',0.5685,'publish',0.8606,0.5);
INSERT INTO "predictions" VALUES('half',28,'story-00028','Lakeside museum loses its grant ahead of the fair',NULL,'publish',0.5498,'publish',0.9583,NULL);
INSERT INTO "predictions" VALUES('half',29,'story-00029','Northside school plants a garden this week','reject','reject',0.6395,'publish',0.7306,0.5);
INSERT INTO "predictions" VALUES('half',30,'story-00030','Hilltop theatre loses its grant for the winter',NULL,'reject',0.7307,'reject',0.5442,NULL);
INSERT INTO "predictions" VALUES('half-weak',1,'story-00001','Harbour orchard raises its fees at last','reject','reject',0.5428,'publish',0.9942,1.0);
INSERT INTO "predictions" VALUES('half-weak',2,'story-00002','Market street museum hires more staff at last','reject','reject',0.592,'publish',0.939,1.0);
INSERT INTO "predictions" VALUES('half-weak',3,'story-00003','Lakeside ferry loses its grant this week','reject','reject',0.5786,'publish',0.9675,1.0);
INSERT INTO "predictions" VALUES('half-weak',4,'story-00004','Northside orchard faces an inquiry this week','reject','reject',0.6778,'reject',0.849,1.0);
INSERT INTO "predictions" VALUES('half-weak',5,'story-00005','Market street theatre delays repairs this week','reject','reject',0.7148,'reject',0.9787,1.0);
INSERT INTO "predictions" VALUES('half-weak',6,'story-00006','Market street stadium wins an award at last','publish','reject',0.6545,'reject',0.615,1.0);
INSERT INTO "predictions" VALUES('half-weak',7,'story-00007','Harbour clinic plants a garden ahead of the fair','publish','reject',0.5234,'publish',0.9977,1.0);
INSERT INTO "predictions" VALUES('half-weak',8,'story-00008','Market street museum closes after a vote','reject','reject',0.7007,'reject',0.9529,1.0);
INSERT INTO "predictions" VALUES('half-weak',9,'story-00009','Old town railway closes after a vote','reject','reject',0.5544,'publish',0.9898,1.0);
INSERT INTO "predictions" VALUES('half-weak',10,'story-00010','Market street clinic faces an inquiry this week','publish','reject',0.6348,'publish',0.6375,1.0);
INSERT INTO "predictions" VALUES('half-weak',11,'story-00011','Valley orchard raises its fees at last','reject','reject',0.5283,'publish',0.9971,1.0);
INSERT INTO "predictions" VALUES('half-weak',12,'story-00012','Old town railway hires more staff at last','publish','reject',0.5967,'publish',0.9242,1.0);
INSERT INTO "predictions" VALUES('half-weak',13,'story-00013','Riverside museum faces an inquiry at last','reject','reject',0.6375,'publish',0.6048,1.0);
INSERT INTO "predictions" VALUES('half-weak',14,'story-00014','Harbour railway wins an award ahead of the fair','publish','reject',0.603,'publish',0.8989,1.0);
INSERT INTO "predictions" VALUES('half-weak',15,'story-00015','Northside library wins an award this week','publish','reject',0.605,'publish',0.8893,1.0);
INSERT INTO "predictions" VALUES('half-weak',16,'story-00016','Riverside theatre plants a garden for the winter','reject','reject',0.631,'publish',0.6812,1.0);
INSERT INTO "predictions" VALUES('half-weak',17,'story-00017','Riverside railway loses its grant for the winter','reject','reject',0.53,'publish',0.9969,1.0);
INSERT INTO "predictions" VALUES('half-weak',18,'story-00018','Valley museum delays repairs at last','reject','reject',0.5961,'publish',0.9261,1.0);
INSERT INTO "predictions" VALUES('half-weak',19,'story-00019','Old town school hires more staff this week','publish','reject',0.5286,'publish',0.9971,1.0);
INSERT INTO "predictions" VALUES('half-weak',20,'story-00020','Hilltop ferry loses its grant for the winter','reject','reject',0.5586,'publish',0.9876,1.0);
INSERT INTO "predictions" VALUES('half-weak',21,'story-00021','Old town library loses its grant at last',NULL,'reject',0.6773,'reject',0.8454,NULL);
INSERT INTO "predictions" VALUES('half-weak',22,'story-00022','Valley library plants a garden this week','reject','reject',0.6546,'reject',0.6162,0.5);
INSERT INTO "predictions" VALUES('half-weak',23,'story-00023','Valley bakery faces an inquiry this week','reject','reject',0.5467,'publish',0.993,0.5);
INSERT INTO "predictions" VALUES('half-weak',24,'story-00024','Harbour school closes after a vote',NULL,'reject',0.6898,'reject',0.9161,NULL);
INSERT INTO "predictions" VALUES('half-weak',25,'story-00025','Harbour theatre closes again',NULL,'reject',0.5854,'publish',0.9553,NULL);
INSERT INTO "predictions" VALUES('half-weak',26,'story-00026','Old town clinic closes ahead of the fair',NULL,'reject',0.7531,'reject',0.9468,NULL);
INSERT INTO "predictions" VALUES('half-weak',27,'story-00027','Market street library reopens at last',NULL,'publish',0.537,'publish',0.9959,NULL);
INSERT INTO "predictions" VALUES('half-weak',28,'story-00028','Lakeside museum loses its grant ahead of the fair',NULL,'publish',0.5262,'publish',0.9946,NULL);
INSERT INTO "predictions" VALUES('half-weak',29,'story-00029','Northside school plants a garden this week',NULL,'publish',0.5419,'publish',0.9964,NULL);
INSERT INTO "predictions" VALUES('half-weak',30,'story-00030','Hilltop theatre loses its grant for the winter',NULL,'reject',0.6683,'reject',0.5327,NULL);
INSERT INTO "predictions" VALUES('imported',1,'row-0',NULL,'yes','yes',0.6,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',2,'row-1',NULL,'yes','yes',0.61,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',3,'row-2',NULL,'yes','yes',0.62,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',4,'row-3',NULL,'yes','yes',0.63,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',5,'row-4',NULL,'yes','yes',0.64,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',6,'row-5',NULL,'yes','yes',0.65,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',7,'row-6',NULL,'yes','yes',0.66,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',8,'row-7',NULL,'yes','yes',0.67,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',9,'row-8',NULL,'yes','yes',0.68,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',10,'row-9',NULL,'yes','yes',0.69,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',11,'row-10',NULL,'yes','yes',0.7,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',12,'row-11',NULL,'yes','yes',0.71,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',13,'row-12',NULL,'yes','yes',0.72,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',14,'row-13',NULL,'yes','yes',0.73,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',15,'row-14',NULL,'yes','yes',0.74,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',16,'row-15',NULL,'yes','yes',0.75,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',17,'row-16',NULL,'yes','yes',0.76,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',18,'row-17',NULL,'yes','yes',0.77,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',19,'row-18',NULL,'yes','yes',0.78,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',20,'row-19',NULL,'yes','yes',0.79,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',21,'row-20',NULL,'yes','yes',0.8,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',22,'row-21',NULL,'yes','yes',0.81,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',23,'row-22',NULL,'yes','yes',0.82,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',24,'row-23',NULL,'yes','yes',0.83,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',25,'row-24',NULL,'yes','yes',0.84,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',26,'row-25',NULL,'yes','yes',0.85,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',27,'row-26',NULL,'yes','yes',0.86,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',28,'row-27',NULL,'yes','yes',0.87,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',29,'row-28',NULL,'yes','yes',0.88,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',30,'row-29',NULL,'yes','yes',0.89,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',31,'row-30',NULL,'yes','yes',0.9,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',32,'row-31',NULL,'yes','yes',0.91,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',33,'row-32',NULL,'yes','yes',0.92,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',34,'row-33',NULL,'yes','yes',0.93,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',35,'row-34',NULL,'yes','yes',0.94,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',36,'row-35',NULL,'yes','yes',0.95,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',37,'row-36',NULL,'yes','yes',0.96,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',38,'row-37',NULL,'yes','yes',0.97,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',39,'row-38',NULL,'yes','yes',0.98,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',40,'row-39',NULL,'yes','yes',0.99,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',41,'row-40',NULL,'yes','yes',0.6,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',42,'row-41',NULL,'yes','yes',0.61,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',43,'row-42',NULL,'yes','yes',0.62,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',44,'row-43',NULL,'yes','yes',0.63,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',45,'row-44',NULL,'yes','yes',0.64,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',46,'row-45',NULL,'yes','yes',0.65,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',47,'row-46',NULL,'yes','yes',0.66,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',48,'row-47',NULL,'yes','yes',0.67,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',49,'row-48',NULL,'yes','yes',0.68,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',50,'row-49',NULL,'yes','yes',0.69,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',51,'row-50',NULL,'yes','yes',0.7,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',52,'row-51',NULL,'yes','yes',0.71,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',53,'row-52',NULL,'yes','yes',0.72,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',54,'row-53',NULL,'yes','yes',0.73,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',55,'row-54',NULL,'yes','yes',0.74,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',56,'row-55',NULL,'yes','yes',0.75,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',57,'row-56',NULL,'yes','yes',0.76,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',58,'row-57',NULL,'yes','yes',0.77,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',59,'row-58',NULL,'yes','yes',0.78,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',60,'row-59',NULL,'yes','yes',0.79,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',61,'row-60',NULL,'yes','yes',0.8,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',62,'row-61',NULL,'yes','yes',0.81,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',63,'row-62',NULL,'yes','yes',0.82,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',64,'row-63',NULL,'yes','yes',0.83,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',65,'row-64',NULL,'yes','yes',0.84,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',66,'row-65',NULL,'yes','yes',0.85,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',67,'row-66',NULL,'yes','yes',0.86,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',68,'row-67',NULL,'yes','yes',0.87,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',69,'row-68',NULL,'yes','yes',0.88,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',70,'row-69',NULL,'yes','yes',0.89,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',71,'row-70',NULL,'no','yes',0.9,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',72,'row-71',NULL,'no','yes',0.91,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',73,'row-72',NULL,'no','yes',0.92,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',74,'row-73',NULL,'no','yes',0.93,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',75,'row-74',NULL,'no','yes',0.94,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',76,'row-75',NULL,'no','yes',0.95,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',77,'row-76',NULL,'no','yes',0.96,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',78,'row-77',NULL,'no','yes',0.97,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',79,'row-78',NULL,'no','yes',0.98,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',80,'row-79',NULL,'no','yes',0.99,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',81,'row-80',NULL,'no','yes',0.6,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',82,'row-81',NULL,'no','yes',0.61,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',83,'row-82',NULL,'no','yes',0.62,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',84,'row-83',NULL,'no','yes',0.63,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',85,'row-84',NULL,'no','yes',0.64,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',86,'row-85',NULL,'no','yes',0.65,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',87,'row-86',NULL,'no','yes',0.66,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',88,'row-87',NULL,'no','yes',0.67,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',89,'row-88',NULL,'no','yes',0.68,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',90,'row-89',NULL,'no','yes',0.69,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',91,'row-90',NULL,'no','yes',0.7,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',92,'row-91',NULL,'no','yes',0.71,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',93,'row-92',NULL,'no','yes',0.72,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',94,'row-93',NULL,'no','yes',0.73,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',95,'row-94',NULL,'no','yes',0.74,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',96,'row-95',NULL,'no','yes',0.75,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',97,'row-96',NULL,'no','yes',0.76,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',98,'row-97',NULL,'no','yes',0.77,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',99,'row-98',NULL,'no','yes',0.78,NULL,NULL,NULL);
INSERT INTO "predictions" VALUES('imported',100,'row-99',NULL,'no','yes',0.79,NULL,NULL,NULL);
CREATE TABLE problems (
	unit TEXT NOT NULL, 
	path TEXT NOT NULL, 
	problem TEXT NOT NULL, 
	remedy TEXT NOT NULL, 
	PRIMARY KEY (unit, path)
)
 WITHOUT ROWID

;
CREATE TABLE recordings (
	id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	featured INTEGER NOT NULL, 
	claims_featured INTEGER NOT NULL, 
	title TEXT, 
	summary TEXT, 
	created TEXT, 
	kind TEXT NOT NULL, 
	decision_model TEXT, 
	decision_provider TEXT, 
	decision_revision TEXT, 
	optimizer_model TEXT, 
	starting_rubric TEXT, 
	engine_commit TEXT, 
	corpus_id TEXT, 
	corpus_sha256 TEXT, 
	benchmark_id TEXT, 
	replicate_of TEXT, 
	window_size INTEGER, 
	review_policy TEXT, 
	stories_reviewed INTEGER, 
	stories_total INTEGER, 
	accuracy REAL, 
	final_window_accuracy REAL, 
	final_window_baseline REAL, 
	post_warm_up_accuracy REAL, 
	revealed_accuracy REAL, 
	revealed_raw_accuracy REAL, 
	first_rubric_cycle INTEGER, 
	usd_total REAL, 
	cost_estimated INTEGER NOT NULL, 
	PRIMARY KEY (id)
)
 WITHOUT ROWID

;
INSERT INTO "recordings" VALUES('full','published',1,1,'Synthetic: full','A simulated classifier on generated headlines.','2027-01-02','run','synthetic-full','jev',NULL,'gpt-6-luna','blank','synthetic','synthetic-news','028520baa3aec0a332aec0769e3e362fbf62dd174decc49e6b737a2ffb052345','synthetic-news-be296a2d',NULL,10,'all',30,30,0.7,0.6,0.7,0.75,0.7,0.433,25,0.003814,0);
INSERT INTO "recordings" VALUES('half','draft',0,0,'Synthetic: half','A simulated classifier on generated headlines.','2027-01-02','run','synthetic-half','jev',NULL,'gpt-6-luna','blank','synthetic','synthetic-news','028520baa3aec0a332aec0769e3e362fbf62dd174decc49e6b737a2ffb052345','synthetic-news-07b61459',NULL,10,'reject_half',25,30,0.6,0.7,0.7,0.65,0.56,0.48,25,0.003695,0);
INSERT INTO "recordings" VALUES('half-weak','draft',0,0,'Synthetic: half-weak','A simulated classifier on generated headlines.','2027-01-02','run','synthetic-half-weak','jev',NULL,'gpt-6-luna','blank','synthetic','synthetic-news','028520baa3aec0a332aec0769e3e362fbf62dd174decc49e6b737a2ffb052345','synthetic-news-07b61459',NULL,10,'reject_half',22,30,0.7,0.8,0.7,0.7,0.682,0.455,25,0.00358,0);
INSERT INTO "recordings" VALUES('imported','draft',0,0,'Synthetic rows','','2027-01-02','imported',NULL,NULL,NULL,NULL,NULL,NULL,'imported','028d102830a1a8e190d9eb4bd442f8e41bd71416a56b4356a3e41e1e178f94df','imported-34a11506',NULL,70,'all',100,100,0.7,1.0,1.0,NULL,0.7,NULL,NULL,NULL,0);
CREATE TABLE search_texts (
	recording_id TEXT NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (recording_id), 
	FOREIGN KEY(recording_id) REFERENCES recordings (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "search_texts" VALUES('full','synthetic: full
a simulated classifier on generated headlines.
it shows a file format, and nothing about any model.
synthetic');
INSERT INTO "search_texts" VALUES('half','synthetic: half
a simulated classifier on generated headlines.
it shows a file format, and nothing about any model.
synthetic');
INSERT INTO "search_texts" VALUES('half-weak','synthetic: half-weak
a simulated classifier on generated headlines.
it shows a file format, and nothing about any model.
synthetic');
INSERT INTO "search_texts" VALUES('imported','synthetic rows
');
CREATE TABLE setups (
	recording_id TEXT NOT NULL, 
	setup TEXT NOT NULL, 
	benchmark TEXT, 
	label_provenance TEXT, 
	PRIMARY KEY (recording_id), 
	FOREIGN KEY(recording_id) REFERENCES recordings (id) ON DELETE CASCADE
);
INSERT INTO "setups" VALUES('full','{"corpus": {"id": "synthetic-news", "label_provenance": "Synthetic: the stories and their labels were generated, and nobody reviewed them.", "sha256": "028520baa3aec0a332aec0769e3e362fbf62dd174decc49e6b737a2ffb052345", "stories": 30}, "decision_model": "synthetic-full", "decision_model_detail": {"hosting": "hosted", "name": "synthetic-full", "provider": "jev", "revision": null}, "decision_provider": "jev", "objective": "accuracy", "optimizer_model": "gpt-6-luna", "parameters": {"idea_screening": null, "item_fields": ["title"], "max_rubric_optimizations": null, "rubric_changes_every": 25, "rubric_trigger_basis": "cycles", "selection_policy": {"primary": "accuracy"}}, "review": {"policy": "all", "stories_reviewed": 30, "stories_total": 30, "summary": "All 30 stories were reviewed, and had their label revealed."}, "starting_rubric": "blank", "window_size": 10}','{"comparable": true, "fingerprint": "be296a2d2bb5b72aceb071061c7628a11b15a3e1bdee90a20527fc3e61c3b075", "id": "synthetic-news-be296a2d", "inputs": {"corpus_sha256": "028520baa3aec0a332aec0769e3e362fbf62dd174decc49e6b737a2ffb052345", "cycles": 30, "optimizer_model": "gpt-6-luna", "review_policy": "all", "rubric_trigger": {"max_rubric_optimizations": null, "rubric_changes_every": 25, "rubric_trigger_basis": "cycles"}, "selection_policy_primary": "accuracy", "starting_rubric": "blank", "window_size": 10}}','Synthetic: the stories and their labels were generated, and nobody reviewed them.');
INSERT INTO "setups" VALUES('half','{"corpus": {"id": "synthetic-news", "label_provenance": "Synthetic: the stories and their labels were generated, and nobody reviewed them.", "sha256": "028520baa3aec0a332aec0769e3e362fbf62dd174decc49e6b737a2ffb052345", "stories": 30}, "decision_model": "synthetic-half", "decision_model_detail": {"hosting": "hosted", "name": "synthetic-half", "provider": "jev", "revision": null}, "decision_provider": "jev", "objective": "accuracy", "optimizer_model": "gpt-6-luna", "parameters": {"idea_screening": null, "item_fields": ["title"], "max_rubric_optimizations": null, "rubric_changes_every": 25, "rubric_trigger_basis": "cycles", "selection_policy": {"primary": "accuracy"}}, "review": {"policy": "reject_half", "stories_reviewed": 25, "stories_total": 30, "summary": "25 of the 30 stories were reviewed, and had their label revealed."}, "starting_rubric": "blank", "window_size": 10}','{"comparable": true, "fingerprint": "07b61459fd5eafecc99078c866263ffc44dc849d8ae561412e3eb0e1ba5ded07", "id": "synthetic-news-07b61459", "inputs": {"corpus_sha256": "028520baa3aec0a332aec0769e3e362fbf62dd174decc49e6b737a2ffb052345", "cycles": 30, "optimizer_model": "gpt-6-luna", "review_policy": "reject_half", "rubric_trigger": {"max_rubric_optimizations": null, "rubric_changes_every": 25, "rubric_trigger_basis": "cycles"}, "selection_policy_primary": "accuracy", "starting_rubric": "blank", "window_size": 10}}','Synthetic: the stories and their labels were generated, and nobody reviewed them.');
INSERT INTO "setups" VALUES('half-weak','{"corpus": {"id": "synthetic-news", "label_provenance": "Synthetic: the stories and their labels were generated, and nobody reviewed them.", "sha256": "028520baa3aec0a332aec0769e3e362fbf62dd174decc49e6b737a2ffb052345", "stories": 30}, "decision_model": "synthetic-half-weak", "decision_model_detail": {"hosting": "hosted", "name": "synthetic-half-weak", "provider": "jev", "revision": null}, "decision_provider": "jev", "objective": "accuracy", "optimizer_model": "gpt-6-luna", "parameters": {"idea_screening": null, "item_fields": ["title"], "max_rubric_optimizations": null, "rubric_changes_every": 25, "rubric_trigger_basis": "cycles", "selection_policy": {"primary": "accuracy"}}, "review": {"policy": "reject_half", "stories_reviewed": 22, "stories_total": 30, "summary": "22 of the 30 stories were reviewed, and had their label revealed."}, "starting_rubric": "blank", "window_size": 10}','{"comparable": true, "fingerprint": "07b61459fd5eafecc99078c866263ffc44dc849d8ae561412e3eb0e1ba5ded07", "id": "synthetic-news-07b61459", "inputs": {"corpus_sha256": "028520baa3aec0a332aec0769e3e362fbf62dd174decc49e6b737a2ffb052345", "cycles": 30, "optimizer_model": "gpt-6-luna", "review_policy": "reject_half", "rubric_trigger": {"max_rubric_optimizations": null, "rubric_changes_every": 25, "rubric_trigger_basis": "cycles"}, "selection_policy_primary": "accuracy", "starting_rubric": "blank", "window_size": 10}}','Synthetic: the stories and their labels were generated, and nobody reviewed them.');
INSERT INTO "setups" VALUES('imported','{"corpus": {"id": "imported", "label_provenance": null, "sha256": "028d102830a1a8e190d9eb4bd442f8e41bd71416a56b4356a3e41e1e178f94df", "stories": 100}, "decision_model": null, "decision_provider": null, "labels": ["no", "yes"], "objective": null, "optimizer_model": null, "positive_label": null, "review": {"policy": "all", "stories_reviewed": 100, "stories_total": 100, "summary": "All 100 stories were reviewed, and had their label revealed."}, "starting_rubric": null, "window_size": 70}','{"comparable": true, "fingerprint": "34a115062d0c036ff6ef9bd578fb11348708095be3f482fef822e1d294fd0cb5", "id": "imported-34a11506", "inputs": {"corpus_sha256": "028d102830a1a8e190d9eb4bd442f8e41bd71416a56b4356a3e41e1e178f94df", "cycles": 100, "optimizer_model": null, "review_policy": null, "rubric_trigger": null, "selection_policy_primary": null, "starting_rubric": null, "window_size": null}}',NULL);
CREATE TABLE tags (
	recording_id TEXT NOT NULL, 
	tag TEXT NOT NULL, 
	PRIMARY KEY (recording_id, tag), 
	FOREIGN KEY(recording_id) REFERENCES recordings (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "tags" VALUES('full','synthetic');
INSERT INTO "tags" VALUES('half','synthetic');
INSERT INTO "tags" VALUES('half-weak','synthetic');
CREATE TABLE window_classes (
	recording_id TEXT NOT NULL, 
	window INTEGER NOT NULL, 
	label TEXT NOT NULL, 
	actual INTEGER, 
	predicted INTEGER, 
	raw_predicted INTEGER, 
	PRIMARY KEY (recording_id, window, label), 
	FOREIGN KEY(recording_id) REFERENCES recordings (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "window_classes" VALUES('full',1,'publish',3,1,8);
INSERT INTO "window_classes" VALUES('full',1,'reject',7,9,2);
INSERT INTO "window_classes" VALUES('full',2,'publish',4,3,8);
INSERT INTO "window_classes" VALUES('full',2,'reject',6,7,2);
INSERT INTO "window_classes" VALUES('full',3,'publish',3,3,9);
INSERT INTO "window_classes" VALUES('full',3,'reject',7,7,1);
INSERT INTO "window_classes" VALUES('half',1,'publish',3,2,7);
INSERT INTO "window_classes" VALUES('half',1,'reject',7,8,3);
INSERT INTO "window_classes" VALUES('half',2,'publish',4,4,8);
INSERT INTO "window_classes" VALUES('half',2,'reject',6,6,2);
INSERT INTO "window_classes" VALUES('half',3,'publish',3,2,9);
INSERT INTO "window_classes" VALUES('half',3,'reject',7,8,1);
INSERT INTO "window_classes" VALUES('half-weak',1,'publish',3,0,6);
INSERT INTO "window_classes" VALUES('half-weak',1,'reject',7,10,4);
INSERT INTO "window_classes" VALUES('half-weak',2,'publish',4,0,10);
INSERT INTO "window_classes" VALUES('half-weak',2,'reject',6,10,0);
INSERT INTO "window_classes" VALUES('half-weak',3,'publish',3,3,5);
INSERT INTO "window_classes" VALUES('half-weak',3,'reject',7,7,5);
INSERT INTO "window_classes" VALUES('imported',1,'yes',70,70,NULL);
INSERT INTO "window_classes" VALUES('imported',2,'no',30,0,NULL);
INSERT INTO "window_classes" VALUES('imported',2,'yes',0,30,NULL);
CREATE TABLE windows (
	recording_id TEXT NOT NULL, 
	window INTEGER NOT NULL, 
	first_cycle INTEGER NOT NULL, 
	last_cycle INTEGER NOT NULL, 
	accuracy REAL, 
	raw_accuracy REAL, 
	majority_baseline REAL, 
	brier REAL, 
	raw_brier REAL, 
	ece REAL, 
	raw_ece REAL, 
	revealed INTEGER, 
	usd REAL, 
	seconds REAL, 
	PRIMARY KEY (recording_id, window), 
	FOREIGN KEY(recording_id) REFERENCES recordings (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "windows" VALUES('full',1,1,10,0.6,0.3,0.7,4.69167595999999964551e-01,8.94375136000000070524e-01,9.29199999999999887156e-02,0.47988,10,0.00044,2.36);
INSERT INTO "windows" VALUES('full',2,11,20,0.9,0.6,0.6,0.331269506,6.83597806000000085546e-01,2.83250000000000057287e-01,0.32879,10,0.000444,2.36);
INSERT INTO "windows" VALUES('full',3,21,30,0.6,0.4,0.7,0.50635173,9.08511400000000080012e-01,0.24355,0.4446,10,0.00293,2.44);
INSERT INTO "windows" VALUES('half',1,1,10,0.5,0.4,0.7,5.28154500000000082238e-01,9.20075974000000074148e-01,3.65260000000000029096e-01,4.5715000000000005631e-01,10,0.00049,2.36);
INSERT INTO "windows" VALUES('half',2,11,20,0.6,0.6,0.6,4.49902337999999957229e-01,0.660599206,0.17581,0.34365,10,0.000439,2.36);
INSERT INTO "windows" VALUES('half',3,21,30,0.7,0.4,0.7,0.392546268,0.8153135,0.21186,0.46834,5,0.002766,2.24);
INSERT INTO "windows" VALUES('half-weak',1,1,10,0.7,0.5,0.7,0.426330876,8.64204913999999879692e-01,0.27604,0.42233,10,0.000407,2.36);
INSERT INTO "windows" VALUES('half-weak',2,11,20,0.6,0.4,0.6,0.486808032,9.35815844000000063296e-01,1.13819999999999990625e-01,0.53268,10,0.000456,2.36);
INSERT INTO "windows" VALUES('half-weak',3,21,30,0.8,0.6,0.7,3.96026018000000035179e-01,0.824629672,1.81970000000000020623e-01,0.48038,2,0.002717,2.12);
INSERT INTO "windows" VALUES('imported',1,1,70,1.0,NULL,1.0,1.25414285714285700379e-01,NULL,2.26428571428571423496e-01,NULL,70,NULL,NULL);
INSERT INTO "windows" VALUES('imported',2,71,100,0.0,NULL,1.0,1.24436666666666684299e+00,NULL,7.78333333333333432513e-01,NULL,30,NULL,NULL);
CREATE TABLE worker_settings (
	collection TEXT NOT NULL, 
	worker TEXT NOT NULL, 
	settings TEXT NOT NULL, 
	PRIMARY KEY (collection, worker)
)
 WITHOUT ROWID

;
INSERT INTO "worker_settings" VALUES('backlog','decide','{"columns": ["title"], "engine": "tfidf", "floor": 0.0, "preset": "words"}');
CREATE INDEX documents ON files (path, signature) WHERE path GLOB '*/recording.json';
CREATE UNIQUE INDEX one_live_run ON ledger (worker, collection) WHERE status IN ('queued', 'running');
CREATE UNIQUE INDEX one_featured_recording ON recordings (featured) WHERE featured = 1;
CREATE INDEX featured_claims ON recordings (claims_featured) WHERE claims_featured = 1;
CREATE INDEX recordings_by_benchmark ON recordings (benchmark_id);
CREATE INDEX recordings_by_replicate_set ON recordings (replicate_of);
CREATE INDEX decided_stories ON collection_stories (collection, story_id, decision) WHERE decision IS NOT NULL;
CREATE INDEX tags_by_tag ON tags (tag);
CREATE VIEW recording_summary AS SELECT
  r."id" AS "id",
  r."status" AS "status",
  r."featured" AS "featured",
  r."title" AS "title",
  r."summary" AS "summary",
  r."created" AS "created",
  r."kind" AS "kind",
  r."decision_model" AS "decision_model",
  r."decision_provider" AS "decision_provider",
  r."decision_revision" AS "decision_revision",
  r."optimizer_model" AS "optimizer_model",
  r."starting_rubric" AS "starting_rubric",
  r."engine_commit" AS "engine_commit",
  r."corpus_id" AS "corpus_id",
  r."corpus_sha256" AS "corpus_sha256",
  r."benchmark_id" AS "benchmark_id",
  r."replicate_of" AS "replicate_of",
  r."window_size" AS "window_size",
  r."review_policy" AS "review_policy",
  r."stories_reviewed" AS "stories_reviewed",
  r."stories_total" AS "stories_total",
  r."accuracy" AS "accuracy",
  r."final_window_accuracy" AS "final_window_accuracy",
  r."final_window_baseline" AS "final_window_baseline",
  r."post_warm_up_accuracy" AS "post_warm_up_accuracy",
  r."revealed_accuracy" AS "revealed_accuracy",
  r."revealed_raw_accuracy" AS "revealed_raw_accuracy",
  r."first_rubric_cycle" AS "first_rubric_cycle",
  r."usd_total" AS "usd_total",
  r."cost_estimated" AS "cost_estimated",
  (SELECT json_group_array(tag) FROM tags WHERE recording_id = r.id) AS "tags"
FROM recordings r;
CREATE VIEW window_summary AS SELECT
  w."recording_id" AS "recording_id",
  w."window" AS "window",
  w."first_cycle" AS "first_cycle",
  w."last_cycle" AS "last_cycle",
  w."accuracy" AS "accuracy",
  w."raw_accuracy" AS "raw_accuracy",
  w."majority_baseline" AS "majority_baseline",
  w."brier" AS "brier",
  w."raw_brier" AS "raw_brier",
  w."ece" AS "ece",
  w."raw_ece" AS "raw_ece",
  w."revealed" AS "revealed",
  w."usd" AS "usd",
  w."seconds" AS "seconds",
  w.last_cycle - w.first_cycle + 1 AS "stories",
  w.last_cycle - w.first_cycle + 1 >= r.window_size AS "is_full",
  w.accuracy - w.majority_baseline AS "lift",
  r."decision_model" AS "decision_model",
  r."benchmark_id" AS "benchmark_id",
  r."cost_estimated" AS "cost_estimated"
FROM windows w JOIN recordings r ON r.id = w.recording_id;
CREATE VIEW outcomes AS SELECT
  p."recording_id" AS "recording_id",
  p."n" AS "n",
  p."story_id" AS "story_id",
  p."title" AS "title",
  p."gold" AS "gold",
  p."final_label" AS "final_label",
  p."confidence" AS "confidence",
  p."raw_label" AS "raw_label",
  p."raw_confidence" AS "raw_confidence",
  p."propensity" AS "propensity",
  p.gold IS NOT NULL AS "revealed",
  CASE WHEN p.gold IS NOT NULL THEN p.final_label IS p.gold END AS "final_right",
  p.raw_label = p.gold AS "raw_right",
  (p.n - 1) / r.window_size + 1 AS "window",
  r."decision_model" AS "decision_model",
  r."benchmark_id" AS "benchmark_id"
FROM predictions p JOIN recordings r ON r.id = p.recording_id;
CREATE VIEW leaderboard AS SELECT
  r."benchmark_id" AS "benchmark_id",
  CASE WHEN r.accuracy IS NOT NULL THEN (SELECT count(*) + 1 FROM recordings o WHERE o.benchmark_id = r.benchmark_id AND o.accuracy > r.accuracy) END AS "rank",
  r.id AS "recording_id",
  r."status" AS "status",
  r."decision_model" AS "decision_model",
  r."accuracy" AS "accuracy",
  r."final_window_accuracy" AS "final_window_accuracy",
  r."stories_total" AS "stories_total",
  r."usd_total" AS "usd_total",
  r."cost_estimated" AS "cost_estimated"
FROM recordings r WHERE r.benchmark_id IS NOT NULL;
CREATE VIEW story_difficulty AS SELECT
  s."benchmark_id" AS "benchmark_id",
  s."story_id" AS "story_id",
  s."title" AS "title",
  CAST(s.gold AS TEXT) AS "gold",
  s.recordings AS "recordings",
  (s.wrong_where_revealed + (SELECT count(*) FROM json_each(s.unrevealed_answers) WHERE value IS NOT s.gold)) AS "wrong",
  1.0 * (s.wrong_where_revealed + (SELECT count(*) FROM json_each(s.unrevealed_answers) WHERE value IS NOT s.gold)) / s.recordings AS "error_rate"
FROM (
  SELECT r.benchmark_id, p.story_id, max(p.title) AS title, max(p.gold) AS gold, count(*) AS recordings,
    sum(p.final_label IS NOT p.gold AND p.gold IS NOT NULL) AS wrong_where_revealed,
    json_group_array(p.final_label) FILTER (WHERE p.gold IS NULL) AS unrevealed_answers
  FROM recordings r JOIN predictions p ON p.recording_id = r.id
  WHERE r.benchmark_id IS NOT NULL AND p.story_id IS NOT NULL
  GROUP BY r.benchmark_id, p.story_id HAVING min(p.gold) = max(p.gold)
) s;
CREATE VIEW verdicts AS SELECT
  v."collection" AS "collection",
  v."story_id" AS "story_id",
  nullif(v.label, c.none_label) AS "label",
  v.recording_id AS "recording_id",
  CASE WHEN v.recording_id IS NULL THEN c.label_provenance ELSE (SELECT label_provenance FROM setups WHERE recording_id = v.recording_id) END AS "label_provenance",
  v.labels > 1 AS "conflict"
FROM (
  SELECT collection, story_id, label, recording_id, max(precedence), count(DISTINCT label) AS labels FROM (
    SELECT collection, story_id, decision AS label, NULL AS recording_id, '1' AS precedence
    FROM collection_stories WHERE decision IS NOT NULL
    UNION ALL
    SELECT l.collection, p.story_id, p.gold, r.id, '0' || coalesce(r.created, ' ') || r.id
    FROM collection_links l
    CROSS JOIN recordings r ON l.corpus IN (r.corpus_sha256, r.corpus_id)
    CROSS JOIN predictions p ON p.recording_id = r.id AND p.gold IS NOT NULL
    CROSS JOIN collection_stories s ON s.collection = l.collection AND s.story_id = p.story_id
  ) GROUP BY collection, story_id
) v JOIN collections c ON c.name = v.collection;
CREATE VIEW decisions AS SELECT
  d."collection" AS "collection",
  d."story_id" AS "story_id",
  d."batch" AS "batch",
  d."label" AS "label",
  d."score" AS "score",
  d."stamp" AS "stamp",
  d."fit" AS "fit",
  d."run_id" AS "run_id"
FROM decision_log d WHERE d.batch = (
  SELECT max(batch) FROM decision_log WHERE collection = d.collection AND story_id = d.story_id
);
CREATE VIEW review_queue AS SELECT
  d."collection" AS "collection",
  d."story_id" AS "story_id",
  d."score" AS "score",
  d."run_id" AS "run_id",
  s."title" AS "title"
FROM decisions d JOIN collection_stories s USING (collection, story_id)
LEFT JOIN verdicts v USING (collection, story_id)
WHERE d.label IS NULL AND v.story_id IS NULL;
COMMIT;
